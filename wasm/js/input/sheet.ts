// One piece of rows by column: a kind and a double for each value, as `run::Rows` takes them.
import { describe, describeThrown, fault, isDate, isObject } from '../faults.js';
import { desk, DESK_CELLS, type Cells } from './desk.js';
import { Dictionary, LONGEST_HASHED } from './dictionary.js';
import type { HostType } from './host-type.js';
import { toJSON, TOO_LONG } from './json.js';
import type { Source } from './source.js';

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
  Unsupported,
}

/** Stands for a value that no type of ours holds. It is an error only where a script reads it. */
export class UnsupportedValue {
  constructor(readonly description: string) {}
}

const MOST_FIELDS = 10_000;
/** Below this, a loop is quicker than a call of `fill` or `set`. */
const FEW_CELLS = 32;
/** Text is not looked up in a piece after one in which this share of the values in a field were new. */
const MOSTLY_NEW = 0.93;
/** Fewer new values than this tell nothing. */
const FEWEST_NEW = 500;

export class Sheet {
  /** Only the first `width` are this data's. The rest are remembered from the data before. */
  readonly names: string[] = [];
  readonly hostTypes: (HostType | undefined)[] = [];
  width = 0;
  /** Rows in this piece. A field's values start at its position times this. */
  length = 0;
  dictionary = new Dictionary();
  /** The position and problem of each row of this piece that is no record, packed. */
  flaws = '';
  /** Whether `names` or `hostTypes` has been changed since this was last cleared. */
  isRenamed = false;
  readonly #positions = new Map<string, number>();
  /** For each field, how many of this piece's strings were new, and whether to stop looking. */
  readonly #newTexts: number[] = [];
  readonly isUnique: boolean[] = [];

  constructor(readonly source: Source) {}

  /** Starts a piece, in which every value is missing. */
  begin(length: number): void {
    const many = Math.max(MOSTLY_NEW * this.length, FEWEST_NEW);
    this.length = length;
    this.flaws = '';
    for (let field = 0; field < this.width; field++) {
      this.isUnique[field] ||= this.#newTexts[field]! > many;
      this.#clear(field);
    }
  }

  /** The most rows that fit the desk. What is put past its end is lost, and must be put again. */
  get mostRows(): number {
    return Math.floor(DESK_CELLS / this.width);
  }

  #clear(field: number): void {
    const start = field * this.length;
    if (this.length === 1) desk.kinds[start] = Kind.Missing;
    else desk.kinds.fill(Kind.Missing, start, start + this.length);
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
    this.setHostType(position, undefined);
    this.isUnique[position] = false;
    this.#clear(position);
    return this.width++;
  }

  setHostType(field: number, type: HostType | undefined): void {
    if (this.hostTypes[field] === type) return;
    this.hostTypes[field] = type;
    this.isRenamed = true;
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

  /** The code of a text that the dictionary lacks, or that was not looked for. */
  newCode(field: number, text: string): number {
    this.#newTexts[field]!++;
    this.isUnique[field] ||= text.length > LONGEST_HASHED;
    return this.isUnique[field] ? this.dictionary.add(text) : this.dictionary.code(text);
  }

  set(cell: number, kind: Kind, value: number | string): void {
    desk.kinds[cell] = kind;
    desk.values[cell] = typeof value === 'string' ? this.dictionary.code(value) : value;
  }

  /** For what is neither a number nor a string. */
  putRare(cell: number, value: unknown): void {
    if (value == null) this.set(cell, Kind.Null, 0);
    else if (typeof value === 'boolean') this.set(cell, Kind.Boolean, Number(value));
    else if (typeof value === 'bigint') this.#putBigInt(cell, value);
    else if (isDate(value)) this.set(cell, Kind.Date, value.getTime());
    else if (value instanceof UnsupportedValue) this.set(cell, Kind.Unsupported, value.description);
    else if (isObject(value) && !ArrayBuffer.isView(value)) this.#putObject(cell, value);
    else this.set(cell, Kind.Unsupported, describe(value));
  }

  #putBigInt(cell: number, value: bigint): void {
    if (Number.isSafeInteger(Number(value))) this.set(cell, Kind.Integer, Number(value));
    else this.set(cell, Kind.Digits, String(value));
  }

  /** An object is its JSON. That of a URL, or of a date from a library, is a string. */
  #putObject(cell: number, value: object): void {
    if (this.dictionary.isOverfull) return;
    try {
      const json = toJSON(value);
      if (json[0] === '{' || json[0] === '[') return this.set(cell, Kind.Nested, json);
      const field = Math.floor(cell / this.length);
      if (json === 'null') this.#warnOfNull(this.names[field]!);
      put(this, field, cell, JSON.parse(json));
    } catch (error) {
      if (error === TOO_LONG) return void (this.dictionary.isOverfull = true);
      this.set(cell, Kind.Invalid, `an object whose JSON threw ${describeThrown(error)}`);
    }
  }

  #warnOfNull(column: string): void {
    this.source.warn(
      `An object in column ${column} of input ${this.source.input} has null as its JSON, and is read as NULL.`,
      'An invalid Luxon, Day.js or moment date does so. Check where it is made, or pass null.',
    );
  }

  copy(
    from: Cells,
    values: Float64Array,
    valuesAt: number,
    kinds: Uint8Array,
    kindsAt: number,
  ): void {
    const cells = this.width * this.length;
    if (cells > FEW_CELLS) {
      values.set(from.values.subarray(0, cells), valuesAt);
      kinds.set(from.kinds.subarray(0, cells), kindsAt);
      return;
    }
    for (let cell = 0; cell < cells; cell++) {
      values[valuesAt + cell] = from.values[cell]!;
      kinds[kindsAt + cell] = from.kinds[cell]!;
    }
  }
}

/** Puts a value in a cell. It closes over the arrays because bundlers turn `const` into `var`. */
export const put = (({ kinds, values }) =>
  function (sheet: Sheet, field: number, cell: number, value: unknown): void {
    if (typeof value === 'number') {
      kinds[cell] = Kind.Number;
      values[cell] = value;
    } else if (typeof value === 'string') {
      const isSought = !sheet.isUnique[field] && value.length <= LONGEST_HASHED;
      const code = isSought ? sheet.dictionary.codes[value] : undefined;
      kinds[cell] = Kind.Text;
      values[cell] = code ?? sheet.newCode(field, value);
    } else {
      sheet.putRare(cell, value);
    }
  })(desk);
