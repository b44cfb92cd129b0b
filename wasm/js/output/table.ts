// The `Table` of a result. It holds encoded columns, and decodes them on demand.
import type { Printer } from '../../generated/engine.js';
import { createError } from '../create-error.js';
import { describe, joinWords } from '../inspect.js';
import { readBoolean, readOptions } from '../option-readers.js';
import type { Diagnostic, Rejected, Row, Table, TimestampForm } from '../types.js';
import { printInBatches } from './print.js';
import type { Report } from './report.js';
import { RowStore, type Selection } from './row-store.js';
import { RowDecoder } from './rows.js';
import { toJSONValue, type DecimalForm, type EncodedType, type RawTable } from './values.js';

/** The longest string in V8. Other engines allow more. */
const MAX_STRING_LENGTH = 2 ** 29 - 24;

interface Details {
  decimals?: DecimalForm | undefined;
  report?: Report;
}

export class ResultTable<R = Row> implements Table<R> {
  readonly columns: Table['columns'];
  readonly length: number;
  readonly rejected: Rejected[];
  readonly warnings: Diagnostic[];
  readonly #store: RowStore;
  readonly #slots: Uint32Array | undefined;
  #rows: R[] | undefined;

  constructor(rows: RawTable | Selection, timestamps: TimestampForm, details: Details = {}) {
    const { decimals, report } = details;
    const { store, slots }: Selection =
      'store' in rows
        ? rows
        : { store: new RowStore(rows, new RowDecoder(rows.columns, timestamps, decimals)) };
    this.columns = store.raw.columns.map(({ name, typeName }) => ({ name, type: typeName }));
    this.length = (slots ?? store.raw).length;
    this.rejected = report?.rejected ?? [];
    this.warnings = report?.warnings ?? [];
    this.#store = store;
    this.#slots = slots;
  }

  get rows(): R[] {
    if (this.#rows) return this.#rows;
    if (this.#slots) return (this.#rows = this.#store.sharedRows(this.#slots) as R[]);
    const { raw, decoder, texts } = this.#store;
    const { values, length } = raw;
    const rows = new Array(length);
    for (let at = 0; at < length; at++) rows[at] = decoder.make(values, at, length, texts);
    return (this.#rows = rows);
  }

  [Symbol.iterator](): Iterator<R> {
    return this.rows[Symbol.iterator]();
  }

  column<K extends keyof R & string>(name: K): R[K][] {
    const { names, decoders } = this.#store.decoder;
    const position = names.indexOf(name);
    const decoder = decoders[position];
    if (!decoder) {
      throw createError('unknown-column', `The result has no column ${describe(name)}.`, {
        hint: `It has ${joinWords(names, 'and')}.`,
      });
    }
    return decoder.readAll(this.#store.column(position, this.#slots), this.#store.texts) as R[K][];
  }

  toCSV(options?: { raw?: boolean | undefined }): string {
    const { raw = false } = readOptions('options', options, { raw: readBoolean });
    let csv = '';
    for (const text of ResultTable.print(this, (printer, isFirst) => printer.csv(isFirst, raw))) {
      if (csv.length + text.length > MAX_STRING_LENGTH) {
        throw createError('limit', 'The CSV is longer than the limit of 512 MB for a string.', {
          hint: 'Select less, or use the tumblehop command, which prints any amount.',
        });
      }
      csv += text;
    }
    return csv;
  }

  toJSON(): Row[] {
    return Array.from({ length: this.length }, (_, at) => toJSONRow(ResultTable.rowAt(this, at)));
  }

  /** `console.log` in Node would not show a getter's rows. */
  [Symbol.for('nodejs.util.inspect.custom')](): object {
    const { columns, rows, rejected, warnings } = this;
    return { columns, rows, rejected, warnings };
  }

  /** A new object for one row. This and the methods below are static to keep them off the public `Table`. */
  static rowAt(table: ResultTable<unknown>, at: number): Row {
    return table.#store.newRow(table.#slots ? table.#slots[at]! : at);
  }

  static print<T>(table: ResultTable<unknown>, format: (printer: Printer, isFirst: boolean) => T) {
    const [store, slots] = [table.#store, table.#slots];
    let { raw } = store;
    if (slots) {
      raw = {
        ...raw,
        length: slots.length,
        values: new Float64Array(raw.columns.length * slots.length),
      };
      raw.columns.forEach((_, at) => raw.values.set(store.column(at, slots), at * slots.length));
    }
    return printInBatches(raw, store.decoder.decoders, store.texts, format);
  }

  static columnTypes(table: ResultTable<unknown>): EncodedType[] {
    return table.#store.raw.columns.map(({ type }) => type);
  }
}

/** Changes `row` so that JSON loses nothing of it. */
export const toJSONRow = (row: Row): Row => toJSONValue(row) as Row;
