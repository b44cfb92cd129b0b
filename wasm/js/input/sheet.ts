// One piece of rows by column: a kind and a double for each value, as `run::Rows` takes them.
import { describe, describeThrown, fault, isDate, isObject } from '../faults.js';
import { Dictionary, placeInCache } from './dictionary.js';

/** `run::Kind`. */
export const enum Kind {
  Missing,
  Null,
  Number,
  Text,
  Date,
  Boolean,
  Digits,
  Nested,
  Invalid,
  Integer,
  Micros,
}

const MOST_FIELDS = 10_000;
/** Below this, a loop is quicker than a call of `fill` or `set`. */
const FEW_CELLS = 32;
/** Text is not looked up in a piece after one in which this many values in a field were new. */
const MOSTLY_NEW = 1_900;

export class Sheet {
  /** Only the first `width` are this data's. The rest are remembered from the data before. */
  readonly names: string[] = [];
  width = 0;
  /** Rows in this piece. A field's values start at its position times this. */
  length = 0;
  kinds = new Uint8Array(FEW_CELLS);
  values = new Float64Array(FEW_CELLS);
  dictionary = new Dictionary();
  /** The position and problem of each row of this piece that is no record, packed. */
  flaws = '';
  /** Whether `names` has been changed since this was last cleared. */
  isRenamed = false;
  readonly #positions = new Map<string, number>();
  /** For each field, how many of this piece's strings were new, and whether to stop looking. */
  readonly #newTexts: number[] = [];
  readonly #isUnique: boolean[] = [];

  /** Starts a piece, in which every value is missing. */
  begin(length: number): void {
    this.length = length;
    this.dictionary.expect(length);
    this.flaws = '';
    for (let field = 0; field < this.width; field++) {
      this.#isUnique[field] ||= this.#newTexts[field]! > MOSTLY_NEW;
      this.#clear(field);
    }
  }

  #clear(field: number): void {
    const [start, end] = [field * this.length, (field + 1) * this.length];
    if (end > this.kinds.length) {
      const [kinds, values] = [new Uint8Array(2 * end), new Float64Array(2 * end)];
      kinds.set(this.kinds);
      values.set(this.values);
      [this.kinds, this.values] = [kinds, values];
    }
    if (this.length === 1) this.kinds[start] = Kind.Missing;
    else this.kinds.fill(Kind.Missing, start, end);
    this.#newTexts[field] = 0;
  }

  /** The position of a field, which is added if it is new to this data. */
  field(name: string): number {
    if (this.names[this.width] === name) return this.add(name);
    const position = this.#positions.get(name);
    return position !== undefined && position < this.width ? position : this.add(name);
  }

  add(name: string): number {
    const position = this.width;
    if (this.names[position] !== name) this.#rename(position, name);
    this.#isUnique[position] = false;
    this.#clear(position);
    return this.width++;
  }

  #rename(position: number, name: string): void {
    if (position === MOST_FIELDS) {
      throw fault('limit', `The rows have more than ${MOST_FIELDS} different properties.`, {
        hint: 'Each property is a column. Put what varies in a value, not in a name.',
      });
    }
    for (const forgotten of this.names.splice(position)) this.#positions.delete(forgotten);
    this.#positions.set(name, this.names.push(name) - 1);
    this.isRenamed = true;
  }

  put(field: number, row: number, value: unknown): void {
    const cell = field * this.length + row;
    if (typeof value === 'number') {
      this.kinds[cell] = Kind.Number;
      this.values[cell] = value;
    } else if (typeof value === 'string') {
      this.kinds[cell] = Kind.Text;
      this.values[cell] = this.code(field, value, 0);
    } else {
      this.#putOther(cell, value);
    }
  }

  /** Puts a whole field from an array, in which it starts at `offset`. */
  putAll(field: number, source: ArrayLike<unknown>, offset: number): void {
    const { length, values } = this;
    const { cachedTexts, cachedCodes } = this.dictionary;
    const first = field * length;
    let row = 0;
    // Most such fields are all text.
    for (; row < length; row++) {
      const text = source[offset + row];
      if (typeof text !== 'string') break;
      const place = placeInCache(text, cachedTexts.length);
      values[first + row] =
        cachedTexts[place] === text ? cachedCodes[place]! : this.code(field, text, place);
    }
    this.kinds.fill(Kind.Text, first, first + row);
    for (; row < length; row++) this.put(field, row, source[offset + row]);
  }

  /** The code of a text that is not at its `place` in the dictionary's cache. */
  code(field: number, text: string, place: number): number {
    const { dictionary } = this;
    if (this.#isUnique[field]) return dictionary.add(text);
    const size = dictionary.size;
    const code = dictionary.code(text);
    if (code === size) this.#newTexts[field]!++;
    dictionary.cachedTexts[place] = text;
    return (dictionary.cachedCodes[place] = code);
  }

  set(cell: number, kind: Kind, value: number | string): void {
    this.kinds[cell] = kind;
    this.values[cell] = typeof value === 'string' ? this.dictionary.code(value) : value;
  }

  #putOther(cell: number, value: unknown): void {
    if (value == null) this.set(cell, Kind.Null, 0);
    else if (typeof value === 'boolean') this.set(cell, Kind.Boolean, Number(value));
    else if (typeof value === 'bigint') this.#putBigInt(cell, value);
    else if (isDate(value)) this.set(cell, Kind.Date, value.getTime());
    else if (isObject(value) && !ArrayBuffer.isView(value)) this.#putObject(cell, value);
    else this.set(cell, Kind.Invalid, describe(value));
  }

  #putBigInt(cell: number, value: bigint): void {
    if (Number.isSafeInteger(Number(value))) this.set(cell, Kind.Integer, Number(value));
    else this.set(cell, Kind.Digits, String(value));
  }

  /** An object is its JSON. That of a URL, or of a date from a library, is a string. */
  #putObject(cell: number, value: object): void {
    try {
      const json = JSON.stringify(value, keepCollections) ?? 'null';
      if (json[0] === '{' || json[0] === '[') return this.set(cell, Kind.Nested, json);
      this.put(Math.floor(cell / this.length), cell % this.length, JSON.parse(json));
    } catch (error) {
      this.set(cell, Kind.Invalid, `an object whose JSON threw ${describeThrown(error)}`);
    }
  }

  copyTo(values: Float64Array, valuesAt: number, kinds: Uint8Array, kindsAt: number): void {
    const cells = this.width * this.length;
    if (cells > FEW_CELLS) {
      values.set(this.values.subarray(0, cells), valuesAt);
      kinds.set(this.kinds.subarray(0, cells), kindsAt);
      return;
    }
    for (let cell = 0; cell < cells; cell++) {
      values[valuesAt + cell] = this.values[cell]!;
      kinds[kindsAt + cell] = this.kinds[cell]!;
    }
  }
}

/** Left alone, `JSON.stringify` throws on a bigint and gives `{}` for a Map or a Set. */
function keepCollections(_: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Set) return [...value];
  return value instanceof Map ? Object.fromEntries(value) : value;
}
