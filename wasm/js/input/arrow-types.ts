// Reads each of Arrow's types as the closest SQL type.
//
// Numbers and times come from the stored bytes, which the format fixes. The libraries' own getters
// round them to doubles, each in its own way.
import { Kind } from '../../generated/enums.js';
import { ChunkList } from './chunk-list.js';
import { decimalType, intervalType, MONTHS_TYPE, timestampType } from './host-type.js';
import { UnsupportedValue } from './batch-builder.js';
import type { Vector } from './vectors.js';

/** The type ids that the Arrow format defines. */
const enum TypeId {
  Dictionary = -1,
  Null = 1,
  Int = 2,
  Float = 3,
  Utf8 = 5,
  Bool = 6,
  Decimal = 7,
  Date = 8,
  Time = 9,
  Timestamp = 10,
  Interval = 11,
  List = 12,
  Struct = 13,
  Union = 14,
  FixedSizeList = 16,
  Map = 17,
  Duration = 18,
  LargeUtf8 = 20,
  LargeList = 21,
  Utf8View = 24,
  ListView = 25,
  LargeListView = 26,
}
const enum IntervalUnit {
  YearMonth,
  DayTime,
}
const HALF_PRECISION = 0;
const DATE_IN_DAYS = 0;
/** Nanoseconds in each of Arrow's units of time. */
const NANOSECONDS = [1_000_000_000n, 1_000_000n, 1_000n, 1n];
const DAY_MS = 86_400_000;
const MAX_DIGITS = 38;

interface ArrowType {
  typeId: TypeId;
  unit: number;
  scale: number;
  precision: number;
  bitWidth?: number;
  /** The type of a dictionary's entries. */
  dictionary: ArrowType;
  children?: { name: string; type: ArrowType }[] | null;
}

export interface ArrowChunk {
  length: number;
  nullCount: number;
  values: ArrayBufferView & ArrayLike<number | bigint>;
  dictionary?: ArrowColumn;
  /** apache-arrow has the first, and Flechette the second. */
  getValid?(index: number): boolean;
  isValid?(index: number): boolean;
}

export interface ArrowColumn {
  type: ArrowType;
  data: ArrowChunk[];
  get(index: number): unknown;
}

export interface ColumnReader extends Pick<Vector, 'numbers' | 'strings' | 'hostType'> {
  /** A value that is not null, which is `at` in its chunk and `row` in the column. */
  read(chunk: ArrowChunk, at: number, row: number): unknown;
  /** Whether a chunk's `values` can be used as they are, without `read`. */
  isDirect?: boolean;
}

export const isValidAt = (chunk: ArrowChunk, at: number): boolean =>
  !chunk.nullCount || (chunk.getValid ?? chunk.isValid)!.call(chunk, at);

const views = new WeakMap<ArrowChunk, DataView>();

function bytesOf(chunk: ArrowChunk): DataView {
  const { buffer, byteOffset } = chunk.values;
  return views.get(chunk) ?? views.set(chunk, new DataView(buffer, byteOffset)).get(chunk)!;
}

const int32At = (chunk: ArrowChunk, at: number) => bytesOf(chunk).getInt32(4 * at, true);
const int64At = (chunk: ArrowChunk, at: number) => bytesOf(chunk).getBigInt64(8 * at, true);

export function readerOf(column: ArrowColumn): ColumnReader {
  const { typeId, unit, precision, bitWidth } = column.type;
  const exact = exactDecimals(column.type) ?? (value => value);
  const get = (_: ArrowChunk, __: number, row: number) => exact(column.get(row));
  const stored = { read: (chunk: ArrowChunk, at: number) => chunk.values[at], isDirect: true };
  switch (typeId) {
    case TypeId.Int:
      return { ...stored, numbers: Kind.Integer };
    case TypeId.Float:
      return precision === HALF_PRECISION ? { read: get } : stored;
    case TypeId.Decimal:
      return decimalReader(column.type);
    case TypeId.Date: {
      const read: ColumnReader['read'] = (chunk, at) =>
        unit === DATE_IN_DAYS ? int32At(chunk, at) * DAY_MS : Number(int64At(chunk, at));
      return { read, numbers: Kind.Date };
    }
    case TypeId.Timestamp:
      return { read: (chunk, at) => instant(int64At(chunk, at), unit), numbers: Kind.Micros };
    // As with `10:04` in text, a time of day is that time on 1970-01-01.
    case TypeId.Time:
      return {
        read: bitWidth === 32 ? int32At : int64At,
        numbers: Kind.Integer,
        hostType: timestampType(unit),
      };
    case TypeId.Duration:
      return { read: int64At, hostType: intervalType(unit) };
    case TypeId.Interval:
      return intervalReader(column);
    case TypeId.Dictionary:
      return dictionaryReader(column);
    case TypeId.Null:
      return { read: () => null };
    case TypeId.Bool:
    case TypeId.Utf8:
    case TypeId.LargeUtf8:
    case TypeId.Utf8View:
    case TypeId.Struct:
    case TypeId.Union:
      return { read: get };
    // Flechette gives typed arrays for lists of numbers, and a map as its entries.
    case TypeId.List:
    case TypeId.LargeList:
    case TypeId.FixedSizeList:
    case TypeId.ListView:
    case TypeId.LargeListView:
      return { read: (...at) => [...(get(...at) as Iterable<unknown>)] };
    case TypeId.Map:
      return { read: (...at) => new Map(get(...at) as Iterable<[unknown, unknown]>) };
    default: {
      const value = new UnsupportedValue('binary, or of another Arrow type that is not supported');
      return { read: () => value };
    }
  }
}

/** Microseconds, or a Date where a double can't hold those. */
function instant(count: bigint, unit: number): number | Date {
  const nanos = count * NANOSECONDS[unit]!;
  const micros = Number((nanos < 0n ? nanos - 999n : nanos) / 1000n);
  return Number.isSafeInteger(micros) ? micros : new Date(Number(nanos / 1_000_000n));
}

function decimalText(units: bigint, scale: number): string {
  if (scale <= 0) return String(units * 10n ** BigInt(-scale));
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  return `${units < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

type Convert = (value: unknown) => unknown;

/**
 * Gives the decimals inside a value their point, which apache-arrow's getters leave out. Undefined
 * for a type that has none.
 */
function exactDecimals({ typeId, scale, children }: ArrowType): Convert | undefined {
  if (typeId === TypeId.Decimal) {
    return value =>
      value == null || typeof value === 'number'
        ? value
        : decimalText(BigInt(String(value)), scale);
  }
  const fields = (typeId === TypeId.Map ? children![0]!.type.children : children) ?? [];
  const converts = fields.map(({ type }) => exactDecimals(type));
  if (typeId === TypeId.Union || !converts.some(Boolean)) return undefined;
  const part = (value: unknown, at: number) => (converts[at] ? converts[at](value) : value);
  return value => {
    if (value == null) return value;
    if (typeId === TypeId.Struct) {
      const row = value as Record<string, unknown>;
      return Object.fromEntries(fields.map(({ name }, at) => [name, part(row[name], at)]));
    }
    if (typeId !== TypeId.Map) return Array.from(value as Iterable<unknown>, it => part(it, 0));
    return new Map(
      Array.from(value as Iterable<unknown[]>, entry => [part(entry[0], 0), part(entry[1], 1)]),
    );
  };
}

/** A decimal is 32-bit words in two's complement, the lowest first. */
function decimalReader({ precision, scale, bitWidth = 128 }: ArrowType): ColumnReader {
  const words = bitWidth / 32;
  const digits = Math.max(precision - Math.min(scale, 0), scale);
  return {
    read(chunk, at) {
      let units = BigInt(int32At(chunk, (at + 1) * words - 1));
      for (let word = words - 2; word >= 0; word--) {
        units = (units << 32n) | BigInt(int32At(chunk, at * words + word) >>> 0);
      }
      return decimalText(units, scale);
    },
    strings: Kind.Digits,
    // A wider one is inferred from its digits, as a number in JSON is.
    hostType: digits <= MAX_DIGITS ? decimalType(digits, Math.max(scale, 0)) : undefined,
  };
}

/** A SQL interval is either months or a fixed length. A column's first non-zero value decides. */
function intervalReader({ type, data }: ArrowColumn): ColumnReader {
  const partsAt = (chunk: ArrowChunk, at: number): [months: number, nanos: bigint] => {
    if (type.unit === IntervalUnit.YearMonth) return [int32At(chunk, at), 0n];
    const [months, days, nanos] =
      type.unit === IntervalUnit.DayTime
        ? [0, int32At(chunk, 2 * at), BigInt(int32At(chunk, 2 * at + 1)) * 1_000_000n]
        : [int32At(chunk, 4 * at), int32At(chunk, 4 * at + 1), int64At(chunk, 2 * at + 1)];
    return [months, BigInt(days * DAY_MS) * 1_000_000n + nanos];
  };
  const findIsMonths = () => {
    for (const chunk of data) {
      for (let at = 0; at < chunk.length; at++) {
        const [months, nanos] = isValidAt(chunk, at) ? partsAt(chunk, at) : [0, 0n];
        if (months || nanos) return !nanos;
      }
    }
    return type.unit === IntervalUnit.YearMonth;
  };
  const isMonths = findIsMonths();
  const mixed = new UnsupportedValue('an interval in a column that mixes months with days or less');
  return {
    read(chunk, at) {
      const [months, nanos] = partsAt(chunk, at);
      if (isMonths ? nanos : months) return mixed;
      return isMonths ? `${months} months` : `${nanos / 1000n} microseconds`;
    },
    hostType: isMonths ? MONTHS_TYPE : intervalType(),
  };
}

/** Each entry is read once, by the reader of its own type. Chunks may have different dictionaries. */
function dictionaryReader({ type, data }: ArrowColumn): ColumnReader {
  const lookUps = new Map<ArrowColumn, (index: number) => unknown>();
  const lookUpIn = (dictionary: ArrowColumn) => {
    const [{ read }, chunks] = [readerOf(dictionary), new ChunkList(dictionary.data)];
    const entries = new Map<number, unknown>();
    const lookUp = (index: number) => {
      if (!entries.has(index)) {
        const [chunk, at] = chunks.find(index);
        entries.set(index, isValidAt(chunk, at) ? read(chunk, at, index) : null);
      }
      return entries.get(index);
    };
    lookUps.set(dictionary, lookUp);
    return lookUp;
  };
  const first = data[0]?.dictionary ?? { type: type.dictionary, data: [], get: () => null };
  return {
    ...readerOf(first),
    isDirect: false,
    read: ({ dictionary, values }, at) =>
      (lookUps.get(dictionary!) ?? lookUpIn(dictionary!))(Number(values[at])),
  };
}
