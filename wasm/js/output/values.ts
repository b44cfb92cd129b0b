// Turns the doubles that `../../src/export.rs` describes into JavaScript values and rows.
import type { Row, TimestampForm } from '../types.js';

const DAY = 86_400_000;

const enum Form {
  Double,
  Exact,
  Text,
  Boolean,
  Decimal,
  Date,
  Timestamp,
  Interval,
  Months,
}

const FORMS: Record<string, Form> = {
  DOUBLE: Form.Double,
  VARCHAR: Form.Text,
  BOOLEAN: Form.Boolean,
  DATE: Form.Date,
  TIMESTAMP: Form.Timestamp,
  INTERVAL: Form.Interval,
  'INTERVAL YEAR TO MONTH': Form.Months,
};

export interface Column {
  name: string;
  type: string;
}

/** `ms` is whole, and `micros` is from 0 to 999. */
function timeAs(form: TimestampForm, ms: number, micros: number): Date | string | number {
  if (form === 'epochMs') return ms;
  if (form === 'date') return new Date(ms);
  const iso = new Date(ms).toISOString();
  return micros ? `${iso.slice(0, -1)}${String(micros).padStart(3, '0')}Z` : iso;
}

export function presentTime(form: TimestampForm, ms: number): Date | string | number {
  return timeAs(form, Math.floor(ms), Math.round((ms - Math.floor(ms)) * 1000) % 1000);
}

const isNull = (value: number) => value === 0 && 1 / value < 0;

function textsOf(values: Float64Array, texts: readonly string[]): (string | null)[] {
  const column = new Array<string | null>(values.length);
  for (let at = 0; at < values.length; at++) {
    column[at] = values[at] === 0 ? null : texts[values[at]! | 0]!;
  }
  return column;
}

/** The values over `unit`, unboxed. Undefined if one is NULL, or is not whole where all must be. */
function numbersOf(values: Float64Array, unit: number, areWhole: boolean): number[] | undefined {
  const column = new Array<number>(values.length);
  for (let at = 0; at < values.length; at++) {
    const value = values[at]!;
    const number = areWhole ? Math.floor(value / unit) : value;
    if (isNull(value) || (areWhole && number * unit !== value)) return undefined;
    column[at] = number;
  }
  return column;
}

/** Reads the values of one type. */
export class Decoder {
  readonly #form: Form;
  readonly #timestamps: TimestampForm;
  readonly #scale: number;
  /** Rows come by window, so the last time is often the next, and need not be made again. */
  #lastMicros = NaN;
  #lastTime: unknown = null;

  constructor(type: string, timestamps: TimestampForm) {
    const isDecimal = type.startsWith('DECIMAL');
    this.#form = FORMS[type] ?? (isDecimal ? Form.Decimal : Form.Exact);
    this.#timestamps = timestamps;
    this.#scale = isDecimal ? parseInt(type.slice(type.indexOf(',') + 1)) : 0;
  }

  /** Whether `value` stands for a text of the dictionary. */
  isText(value: number): boolean {
    return this.#form !== Form.Double && value !== Math.floor(value);
  }

  read(value: number, texts: readonly string[]): unknown {
    if (isNull(value)) return null;
    const form = this.#form;
    if (form === Form.Double) return value;
    if (form === Form.Text) return texts[value | 0];
    if (value !== Math.floor(value)) return this.#readWide(BigInt(texts[value | 0]!));
    if (form === Form.Exact) return value;
    if (form !== Form.Timestamp) return this.#readRare(value);
    // A Date can be changed, so no two rows share one.
    if (value === this.#lastMicros && this.#timestamps !== 'date') return this.#lastTime;
    this.#lastMicros = value;
    let ms = Math.floor(value / 1000);
    // The division may have rounded up.
    if (ms * 1000 > value) ms--;
    return (this.#lastTime = timeAs(this.#timestamps, ms, value - ms * 1000));
  }

  /** A whole column. Each common type has a loop of its own, which is much faster than `read`. */
  readAll(values: Float64Array, texts: readonly string[]): unknown[] {
    const form = this.#form;
    if (form === Form.Text) return textsOf(values, texts);
    const isMillis = form === Form.Timestamp && this.#timestamps === 'epochMs';
    const isNumber = form === Form.Double || form === Form.Exact || isMillis;
    const numbers = isNumber && numbersOf(values, isMillis ? 1000 : 1, form !== Form.Double);
    if (numbers) return numbers;
    const column = new Array<unknown>(values.length);
    for (let at = 0; at < values.length; at++) column[at] = this.read(values[at]!, texts);
    return column;
  }

  #readRare(value: number): unknown {
    switch (this.#form) {
      case Form.Boolean:
        return value === 1;
      case Form.Date:
        return new Date(value * DAY).toISOString().slice(0, -14);
      case Form.Interval:
        return value / 1000;
      case Form.Months:
        return `${value} months`;
      default:
        return Number(`${value}e-${this.#scale}`);
    }
  }

  #readWide(value: bigint): unknown {
    if (this.#form === Form.Exact) return value;
    if (this.#form === Form.Decimal) return Number(`${value}e-${this.#scale}`);
    if (this.#form !== Form.Timestamp) return this.#readRare(Number(value));
    const micros = ((value % 1000n) + 1000n) % 1000n;
    return timeAs(this.#timestamps, Number((value - micros) / 1000n), Number(micros));
  }
}

function shapeOf(columns: readonly Column[]): { names: readonly string[]; template: Row } {
  // An object from JSON has room for all its properties inside it, which makes copies quicker.
  const template = JSON.parse(`{${columns.map(({ name }) => `${JSON.stringify(name)}:null`)}}`);
  // Read back from an object, so that each is the very string that a store compares with.
  const keys = Object.keys(template);
  return { names: columns.map(({ name }) => keys[keys.indexOf(name)]!), template };
}

/** A small query that is run again and again would spend a twentieth of its time on this. */
let last: ReturnType<typeof shapeOf> = { names: [], template: {} };

/** Makes objects from values that are stored one column after another. */
export class RowMaker {
  readonly names: readonly string[];
  readonly decoders: Decoder[];
  /** Copies of it share a shape, and a column named `__proto__` is a plain property in them. */
  readonly #template: Row;

  constructor(columns: readonly Column[], timestamps: TimestampForm) {
    const isLast =
      last.names.length === columns.length &&
      columns.every(({ name }, at) => name === last.names[at]);
    if (!isLast) last = shapeOf(columns);
    ({ names: this.names, template: this.#template } = last);
    this.decoders = columns.map(({ type }) => new Decoder(type, timestamps));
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
 * A store by name is fast where it has only ever seen one name, so each of the first columns has a
 * store to itself. Generated code would do the same, but a content security policy may forbid it.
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
