// Reads an Apache Arrow table by its shape, without depending on Arrow.
import { isObject } from '../faults.js';
import type { ArrowTable } from '../types.js';
import { Kind } from './sheet.js';
import type { Vector, Vectors } from './vectors.js';

/** The numbers of Arrow's format. */
const enum TypeId {
  Int = 2,
  Float = 3,
  Decimal = 7,
  Date = 8,
  Timestamp = 10,
}
const HALF_PRECISION = 0;
/** Nanoseconds in a second, a millisecond, a microsecond and a nanosecond. */
const UNITS = [1_000_000_000n, 1_000_000n, 1_000n, 1n];

interface ArrowVector extends Iterable<unknown> {
  type: { typeId: number; unit?: number; scale?: number; precision?: number };
  nullCount: number;
  data: { length: number; values: ArrayBufferView; getValid(index: number): boolean }[];
  slice(start: number, end: number): ArrowVector;
  toArray(): ArrayLike<unknown>;
}

export const isArrowTable = (value: Record<PropertyKey, unknown>): boolean =>
  typeof value.getChildAt === 'function' && isObject(value.schema);

/** From the stored integers, because Arrow's own getter rounds to a double of milliseconds. */
function timestamps({ data, type }: ArrowVector): unknown[] {
  const unit = UNITS[type.unit!]!;
  return data.flatMap(chunk => {
    const { buffer, byteOffset } = chunk.values;
    return Array.from(new BigInt64Array(buffer, byteOffset, chunk.length), (count, index) => {
      if (!chunk.getValid(index)) return null;
      const nanos = count * unit;
      const micros = Number((nanos < 0n ? nanos - 999n : nanos) / 1000n);
      return Number.isSafeInteger(micros) ? micros : new Date(Number(nanos / 1_000_000n));
    });
  });
}

/** A decimal is 32-bit words in two's complement, the lowest first. */
function decimalText(words: Uint32Array, scale: number): string {
  const unsigned = [...words].reduceRight((sum, word) => (sum << 32n) | BigInt(word), 0n);
  const units = BigInt.asIntN(32 * words.length, unsigned);
  if (scale <= 0) return String(units * 10n ** BigInt(-scale));
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  return `${units < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

function valuesOf(vector: ArrowVector): ArrayLike<unknown> {
  const { typeId, precision, scale = 0 } = vector.type;
  if (typeId === TypeId.Timestamp) return timestamps(vector);
  if (typeId === TypeId.Decimal) {
    return Array.from(vector, words => words && decimalText(words as Uint32Array, scale));
  }
  const isPlain =
    typeId === TypeId.Int || (typeId === TypeId.Float && precision !== HALF_PRECISION);
  return isPlain && !vector.nullCount ? vector.toArray() : [...vector];
}

const NUMBER_KINDS: Record<number, Kind> = {
  [TypeId.Int]: Kind.Integer,
  [TypeId.Date]: Kind.Date,
  [TypeId.Timestamp]: Kind.Micros,
};

export function arrowVectors(table: ArrowTable): Vectors {
  const vectors = table.schema.fields.map(({ name }, index): Vector => {
    const vector = table.getChildAt(index) as ArrowVector;
    const { typeId } = vector.type;
    return {
      name,
      piece: (start, end) => [valuesOf(vector.slice(start, end)), 0],
      numbers: NUMBER_KINDS[typeId] ?? Kind.Number,
      strings: typeId === TypeId.Decimal ? Kind.Digits : Kind.Text,
    };
  });
  return { length: table.numRows, vectors };
}
