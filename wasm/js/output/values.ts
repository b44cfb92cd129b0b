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

/** Reads the values of one type. */
export class Decoder {
  readonly #form: Form;
  readonly #timestamps: TimestampForm;
  readonly #scale: number;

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
    if (Object.is(value, -0)) return null;
    const form = this.#form;
    if (form === Form.Double) return value;
    if (form === Form.Text) return texts[value | 0];
    if (value !== Math.floor(value)) return this.#readWide(BigInt(texts[value | 0]!));
    if (form === Form.Exact) return value;
    if (form !== Form.Timestamp) return this.#readRare(value);
    let ms = Math.floor(value / 1000);
    // The division may have rounded up.
    if (ms * 1000 > value) ms--;
    return timeAs(this.#timestamps, ms, value - ms * 1000);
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

/** Makes objects from values that are stored one column after another. */
export class RowMaker {
  readonly names: string[];
  readonly decoders: Decoder[];
  /** Copies of it share a shape, and a column named `__proto__` is a plain property in them. */
  readonly #template: Row;

  constructor(columns: readonly Column[], timestamps: TimestampForm) {
    this.#template = Object.fromEntries(columns.map(({ name }) => [name, null]));
    this.names = columns.map(({ name }) => name);
    this.decoders = columns.map(({ type }) => new Decoder(type, timestamps));
  }

  /** The row whose first value is at `at`, and whose others are `stride` apart. */
  make(values: ArrayLike<number>, at: number, stride: number, texts: readonly string[]): Row {
    const { names, decoders } = this;
    const row = { ...this.#template };
    for (let column = 0; column < names.length; column++, at += stride) {
      row[names[column]!] = decoders[column]!.read(values[at]!, texts);
    }
    return row;
  }
}
