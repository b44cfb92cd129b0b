// Decodes the doubles that `../../src/encoding.rs` describes into JavaScript values.
import { TypeTag } from '../../generated/enums.js';
import type { TimestampForm } from '../types.js';

const DAY = 86_400_000;

export type DecimalForm = 'number' | 'text';

/** `EncodedType` in `../../src/protocol.rs`. */
export type EncodedType = readonly [tag: TypeTag, precision: number, scale: number];

export interface RawColumn {
  name: string;
  type: EncodedType;
  /** The type as SQL writes it, only to be shown. */
  typeName: string;
}

/** `Table` in `../../src/table.rs`. */
export interface RawTable {
  name: string;
  columns: RawColumn[];
  length: number;
  /** One column after another. */
  values: Float64Array;
  /** The dictionary, packed. */
  texts: string;
}

/** `ms` is whole, and `micros` is from 0 to 999. */
function convertTime(form: TimestampForm, ms: number, micros: number): Date | string | number {
  if (form === 'epochMs') return ms;
  if (form === 'date') return new Date(ms);
  const iso = new Date(ms).toISOString();
  return micros ? `${iso.slice(0, -1)}${String(micros).padStart(3, '0')}Z` : iso;
}

export function presentTime(form: TimestampForm, ms: number): Date | string | number {
  return convertTime(form, Math.floor(ms), Math.round((ms - Math.floor(ms)) * 1000) % 1000);
}

const isNull = (value: number) => value === 0 && 1 / value < 0;

function decodeTexts(values: Float64Array, texts: readonly string[]): (string | null)[] {
  const column = new Array<string | null>(values.length);
  for (let at = 0; at < values.length; at++) {
    column[at] = values[at] === 0 ? null : texts[values[at]! | 0]!;
  }
  return column;
}

/**
 * The values divided by `unit`, in an array of unboxed numbers. Undefined if one is NULL, or if
 * `areWhole` and one has a remainder.
 */
function decodeNumbers(
  values: Float64Array,
  unit: number,
  areWhole: boolean,
): number[] | undefined {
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
export class ValueDecoder {
  readonly #tag: TypeTag;
  readonly #timestamps: TimestampForm;
  readonly #scale: number;
  readonly #decimals: DecimalForm;
  /** The rows of a window are adjacent, so the previous timestamp can often be reused. */
  #lastMicros = NaN;
  #lastTime: unknown = null;

  constructor(
    [tag, , scale]: EncodedType,
    timestamps: TimestampForm,
    decimals: DecimalForm = 'number',
  ) {
    this.#tag = tag;
    this.#decimals = decimals;
    this.#timestamps = timestamps;
    this.#scale = scale;
  }

  /** Whether `value` stands for a text of the dictionary. */
  isText(value: number): boolean {
    return this.#tag !== TypeTag.Double && value !== Math.floor(value);
  }

  read(value: number, texts: readonly string[]): unknown {
    if (isNull(value)) return null;
    const tag = this.#tag;
    if (tag === TypeTag.Double) return value;
    if (tag === TypeTag.Varchar) return texts[value | 0];
    if (tag === TypeTag.Nested) return this.#readNested(texts[value | 0]!);
    if (value !== Math.floor(value)) return this.#readBeyond53Bits(BigInt(texts[value | 0]!));
    if (tag === TypeTag.BigInt) return value;
    if (tag !== TypeTag.Timestamp) return this.#readOtherType(value);
    // A Date is mutable, so no two rows share one.
    if (value === this.#lastMicros && this.#timestamps !== 'date') return this.#lastTime;
    this.#lastMicros = value;
    let ms = Math.floor(value / 1000);
    // The division may have rounded up.
    if (ms * 1000 > value) ms--;
    return (this.#lastTime = convertTime(this.#timestamps, ms, value - ms * 1000));
  }

  /** A whole column. Each common type has a loop of its own, which is much faster than `read`. */
  readAll(values: Float64Array, texts: readonly string[]): unknown[] {
    const tag = this.#tag;
    if (tag === TypeTag.Varchar) return decodeTexts(values, texts);
    const isMillis = tag === TypeTag.Timestamp && this.#timestamps === 'epochMs';
    const isNumber = tag === TypeTag.Double || tag === TypeTag.BigInt || isMillis;
    const numbers = isNumber && decodeNumbers(values, isMillis ? 1000 : 1, tag !== TypeTag.Double);
    if (numbers) return numbers;
    const column = new Array<unknown>(values.length);
    for (let at = 0; at < values.length; at++) column[at] = this.read(values[at]!, texts);
    return column;
  }

  /** A new array or object each time, since they are mutable. */
  #readNested(text: string): unknown {
    const marked = text.indexOf('\n') + 1;
    try {
      if (!marked) return JSON.parse(text);
      return JSON.parse(text.slice(marked), (_, part: unknown) =>
        typeof part === 'string' && part[0] === '\uFDD0' ? this.#readMarked(part) : part,
      );
    } catch {
      // Only a damaged snapshot holds such a value.
      return null;
    }
  }

  #readMarked(part: string): unknown {
    const [, tag, scale, content] = /^.(\d+) (\d+) (.*)$/s.exec(part)!;
    const type: EncodedType = [Number(tag), 0, Number(scale)];
    if (type[0] === TypeTag.Varchar) return content;
    if (type[0] === TypeTag.Double) return Number(content);
    return new ValueDecoder(type, this.#timestamps, this.#decimals).#readBeyond53Bits(
      BigInt(content!),
    );
  }

  #readOtherType(value: number): unknown {
    switch (this.#tag) {
      case TypeTag.Boolean:
        return value === 1;
      case TypeTag.Date:
        return new Date(value * DAY).toISOString().slice(0, -14);
      case TypeTag.Interval:
        return value / 1000;
      case TypeTag.Months:
        return `${value} months`;
      default:
        return this.#readDecimal(value);
    }
  }

  #readDecimal(units: number | bigint): number | string {
    const scale = this.#scale;
    if (this.#decimals === 'number') return Number(`${units}e-${scale}`);
    const digits = String(units < 0 ? -units : units).padStart(scale + 1, '0');
    const point = digits.length - scale;
    return `${units < 0 ? '-' : ''}${digits.slice(0, point)}${scale ? '.' : ''}${digits.slice(point)}`;
  }

  #readBeyond53Bits(value: bigint): unknown {
    if (this.#tag === TypeTag.BigInt) return value;
    if (this.#tag === TypeTag.Decimal) return this.#readDecimal(value);
    if (this.#tag !== TypeTag.Timestamp) return this.#readOtherType(Number(value));
    const micros = ((value % 1000n) + 1000n) % 1000n;
    return convertTime(this.#timestamps, Number((value - micros) / 1000n), Number(micros));
  }
}

/** A value of which JSON loses nothing. An array or object is changed in place. */
export function toJSONValue(value: unknown): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) {
    return String(value);
  }
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date) return value.toISOString();
  const parts = value as Record<string, unknown>;
  for (const name of Object.keys(parts)) parts[name] = toJSONValue(parts[name]);
  return parts;
}
