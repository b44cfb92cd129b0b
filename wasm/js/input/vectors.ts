// Puts rows that are stored by column on a sheet.
import { tagOf } from '../faults.js';
import { desk } from './desk.js';
import type { HostType } from './host-type.js';
import { Kind, put, type Sheet } from './sheet.js';

export interface Vector {
  name: string;
  /** An array that holds rows `start` to `end`, and where in it they begin. */
  piece(start: number, end: number): [values: ArrayLike<unknown>, offset: number];
  /** What its numbers and strings are, if that is not what they are in an object. */
  numbers?: Kind | undefined;
  strings?: Kind | undefined;
  hostType?: HostType | undefined;
  /** Its name in its schema, if another field there has the same. */
  repeatedName?: string | undefined;
}

export interface Vectors {
  length: number;
  vectors: Vector[];
}

/** The property of a `Columns` that holds its vectors. Every copy of the package knows it. */
export const VECTORS = Symbol.for('tumblehop.vectors.1');

/** What `columns` returns. It is a class, so that one among row objects is not taken for a plain row. */
export class ColumnTable {
  readonly [Symbol.toStringTag] = 'Columns';
  readonly [VECTORS]: Vectors;
  readonly length: number;

  constructor(vectors: Vectors) {
    this[VECTORS] = vectors;
    this.length = vectors.length;
  }
}

export function vectorOf(name: string, values: ArrayLike<unknown>): Vector {
  const numbers = /^(Int|Uint)/.test(tagOf(values)) ? Kind.Integer : Kind.Number;
  return { name, numbers, piece: start => [values, start] };
}

const holdsNumbers = (values: unknown): values is Float64Array =>
  ArrayBuffer.isView(values) && !tagOf(values).startsWith('Big');

export function putVectors(sheet: Sheet, { vectors }: Vectors, start: number): void {
  const { length } = sheet;
  const fields = vectors.map(vector => addField(sheet, vector));
  if (length > sheet.mostRows) return;
  for (const [position, vector] of vectors.entries()) {
    const field = fields[position]!;
    const { numbers = Kind.Number, strings = Kind.Text } = vector;
    const [values, offset] = vector.piece(start, start + length);
    const first = field * length;
    if (holdsNumbers(values)) {
      desk.values.set(values.subarray(offset, offset + length), first);
      desk.kinds.fill(numbers, first, first + length);
      continue;
    }
    putAll(sheet, field, values, offset);
    if (numbers === Kind.Number && strings === Kind.Text) continue;
    const { kinds } = desk;
    for (let cell = first; cell < first + length; cell++) {
      if (kinds[cell] === Kind.Number) kinds[cell] = numbers;
      else if (kinds[cell] === Kind.Text) kinds[cell] = strings;
    }
  }
}

function addField(sheet: Sheet, { name, hostType, repeatedName }: Vector): number {
  const field = sheet.field(name);
  sheet.setHostType(field, hostType);
  if (repeatedName !== undefined) {
    sheet.source.warn(
      `The data of input ${sheet.source.input} names two columns ${repeatedName}, so the later one is called ${name}.`,
      'Give them different names where the data is made.',
    );
  }
  return field;
}

function putAll(sheet: Sheet, field: number, source: ArrayLike<unknown>, offset: number): void {
  const length = sheet.length | 0;
  const first = field * length;
  const { codes } = sheet.dictionary;
  const { kinds, values } = desk;
  let row = 0;
  // Most such fields are all text that repeats.
  for (let end = sheet.isUnique[field] ? 0 : length; row < end; row++) {
    const text = source[offset + row];
    if (typeof text !== 'string') break;
    const code = codes[text];
    values[first + row] = code ?? sheet.newCode(field, text);
    if (code === undefined && sheet.isUnique[field]) end = 0;
  }
  kinds.fill(Kind.Text, first, first + row);
  for (; row < length; row++) put(sheet, field, first + row, source[offset + row]);
}
