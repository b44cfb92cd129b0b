// Builds row objects from encoded columns.
import type { Row, TimestampForm } from '../types.js';
import { ValueDecoder, type DecimalForm, type RawColumn } from './values.js';

export class RowDecoder {
  readonly names: readonly string[];
  readonly decoders: ValueDecoder[];
  /** Copies of it share a hidden class, and a column named `__proto__` is a plain property in them. */
  readonly #template: Row;

  constructor(columns: readonly RawColumn[], timestamps: TimestampForm, decimals?: DecimalForm) {
    // An object from JSON.parse stores all its properties in-object, which makes copies faster.
    this.#template = JSON.parse(`{${columns.map(({ name }) => `${JSON.stringify(name)}:null`)}}`);
    // Keys read back from an object are internalised, so a store compares them by identity.
    const keys = Object.keys(this.#template);
    this.names = columns.map(({ name }) => keys[keys.indexOf(name)]!);
    this.decoders = columns.map(({ type }) => new ValueDecoder(type, timestamps, decimals));
  }

  /** The row whose first value is at `at`, and whose others are `stride` apart. */
  make(values: ArrayLike<number>, at: number, stride: number, texts: readonly string[]): Row {
    const { names, decoders } = this;
    const row = { ...this.#template };
    for (let column = 0; column < names.length; column++, at += stride) {
      setColumn(row, column, names[column]!, decoders[column]!.read(values[at]!, texts));
    }
    return row;
  }
}

/**
 * A keyed store is fastest while its inline cache has seen only one name, so each of the first
 * columns has a store of its own. Generated code would do the same, but a content security policy may forbid it.
 */
function setColumn(row: Row, column: number, name: string, value: unknown): void {
  if (column === 0) row[name] = value;
  else if (column === 1) row[name] = value;
  else if (column === 2) row[name] = value;
  else if (column === 3) row[name] = value;
  else if (column === 4) row[name] = value;
  else if (column === 5) row[name] = value;
  else row[name] = value;
}
