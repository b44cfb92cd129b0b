// A result: columns of doubles, from which whatever is asked for is built.
import { onScratch } from '../engine.js';
import { describe, fault, isDate, list } from '../faults.js';
import type { Printer } from '../../generated/engine.js';
import { readBoolean, readOptions } from '../option-readers.js';
import { pack, unpack } from '../texts.js';
import type { Diagnostic, Rejected, Row, Table, TimestampForm } from '../types.js';
import type { Report } from './report.js';
import { RowMaker, type Column } from './values.js';

export interface RawTable {
  name: string;
  columns: Column[];
  length: number;
  values: Float64Array;
  texts: string;
}

const PRINTED_ROWS = 8192;
/** A piece also ends once it has this much text. */
const PRINTED_UNITS = 1 << 23;
/** The longest string in V8. Other engines allow more. */
const LONGEST_STRING = 2 ** 29 - 24;

export class ResultTable<R = Row> implements Table<R> {
  readonly columns: Column[];
  readonly length: number;
  readonly rejected: Rejected[];
  readonly warnings: Diagnostic[];
  readonly #raw: RawTable;
  readonly #maker: RowMaker;
  #texts: string[] | undefined;
  #rows: R[] | undefined;

  constructor(raw: RawTable, timestamps: TimestampForm, report?: Report) {
    this.columns = raw.columns.map(column => ({ ...column }));
    this.length = raw.length;
    this.rejected = report?.rejected ?? [];
    this.warnings = report?.warnings ?? [];
    this.#raw = raw;
    this.#maker = new RowMaker(raw.columns, timestamps);
  }

  get #dictionary(): string[] {
    return (this.#texts ??= unpack(this.#raw.texts));
  }

  get rows(): R[] {
    if (this.#rows) return this.#rows;
    const [{ values, length }, maker, texts] = [this.#raw, this.#maker, this.#dictionary];
    const rows = new Array(length);
    for (let at = 0; at < length; at++) rows[at] = maker.make(values, at, length, texts);
    return (this.#rows = rows);
  }

  [Symbol.iterator](): Iterator<R> {
    return this.rows[Symbol.iterator]();
  }

  column<K extends keyof R & string>(name: K): R[K][] {
    const { names, decoders } = this.#maker;
    const position = names.indexOf(name);
    const decoder = decoders[position];
    if (!decoder) {
      throw fault('unknown-column', `The result has no column ${describe(name)}.`, {
        hint: `It has ${list(names, 'and')}.`,
      });
    }
    const [{ values, length }, texts] = [this.#raw, this.#dictionary];
    const first = position * length;
    return decoder.readAll(values.subarray(first, first + length), texts) as R[K][];
  }

  toCSV(options?: { raw?: boolean | undefined }): string {
    const { raw = false } = readOptions('options', options, { raw: readBoolean });
    let csv = '';
    for (const piece of ResultTable.print(this, (printer, isFirst) => printer.csv(isFirst, raw))) {
      if (csv.length + piece.length > LONGEST_STRING) {
        throw fault('limit', 'The CSV is longer than the limit of 512 MB for a string.', {
          hint: 'Select less, or use the tumblehop command, which prints any amount.',
        });
      }
      csv += piece;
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

  /** A new object for one row. This and `print` are static so that a table has no more to show. */
  static rowAt(table: ResultTable<unknown>, at: number): Row {
    return table.#maker.make(table.#raw.values, at, table.#raw.length, table.#dictionary);
  }

  /** Hands the rows back to wasm a piece at a time, for `use` to print. */
  static *print<T>(table: ResultTable<unknown>, use: (printer: Printer, isFirst: boolean) => T) {
    const { columns, length, values } = table.#raw;
    const packedColumns = pack(columns.flatMap(({ name, type }) => [name, type]));
    let start = 0;
    do {
      const count = table.#rowsToPrint(start);
      const piece = new Float64Array(count * columns.length);
      const texts: string[] = [];
      for (const [column, decoder] of table.#maker.decoders.entries()) {
        for (let at = 0; at < count; at++) {
          const value = values[column * length + start + at]!;
          const text = decoder.isText(value) ? table.#dictionary[value | 0] : undefined;
          piece[column * count + at] = text === undefined ? value : texts.push(text) - 0.5;
        }
      }
      yield onScratch(wasm =>
        use(new wasm.Printer(packedColumns, count, piece, pack(texts)), start === 0),
      );
      start += count;
    } while (start < length);
  }

  #rowsToPrint(start: number): number {
    const [{ length, values }, texts] = [this.#raw, this.#dictionary];
    const most = Math.min(PRINTED_ROWS, length - start);
    let count = 0;
    for (let units = 0; count < most && units < PRINTED_UNITS; count++) {
      this.#maker.decoders.forEach((decoder, column) => {
        const value = values[column * length + start + count]!;
        if (decoder.isText(value)) units += texts[value | 0]!.length;
      });
    }
    return count;
  }
}

/** Changes `row` so that JSON loses nothing of it. */
export function toJSONRow(row: Row): Row {
  for (const [name, value] of Object.entries(row)) {
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) {
      row[name] = String(value);
    } else if (typeof value === 'object' && isDate(value)) {
      row[name] = value.toISOString();
    }
  }
  return row;
}
