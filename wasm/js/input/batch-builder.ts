// Builds one columnar batch in the staging buffer: a `Kind` and a double for each value.
import { Kind } from '../../generated/enums.js';
import { createError } from '../create-error.js';
import { describe, describeThrown, isDate, isObject } from '../inspect.js';
import { staging, STAGING_CELLS, type Cells } from './staging.js';
import { Dictionary, MAX_HASHED_LENGTH } from './dictionary.js';
import type { HostType } from './host-type.js';
import { toJSON, TOO_LONG } from './json.js';
import { isPlain, type Selection } from './paths.js';
import type { Source } from './source.js';

/** Stands for a value that no SQL type can hold. It is an error only where a script reads it. */
export class UnsupportedValue {
  constructor(readonly description: string) {}
}

const MAX_FIELDS = 10_000;
/** Below this, a loop is quicker than a call of `fill` or `set`. */
const FEW_CELLS = 32;
export const OVERSIZED_OBJECT = 'an object with more text than the limit of 32 MB';

/** Once this share of a field's values in one batch are new, its text is no longer looked up. */
const HIGH_CARDINALITY_SHARE = 0.93;
/** Fewer new values than this are too small a sample to judge by. */
const MIN_NEW_TEXTS = 500;

export class BatchBuilder {
  /** The first `width` are the current fields. The rest are left from earlier writes, for reuse. */
  readonly names: string[] = [];
  readonly hostTypes: (HostType | undefined)[] = [];
  width = 0;
  /** Rows in this batch. A field's values start at its position times this. */
  length = 0;
  dictionary = new Dictionary();
  /** The position and problem of each unreadable row in this batch, packed. */
  recordErrors = '';
  /** Whether `names` or `hostTypes` has been changed since this was last cleared. */
  hasSchemaChanged = false;
  /** Until wasm gives one, every object is serialised. */
  selection: Selection | undefined;
  /** The objects and arrays of this batch that have not been. A `Deferred` cell holds a position here. */
  objects: object[] = [];
  readonly #positions = new Map<string, number>();
  /** For each field, how many of this batch's strings were new, and whether to skip lookups. */
  readonly #newTexts: number[] = [];
  readonly isHighCardinality: boolean[] = [];

  constructor(readonly source: Source) {}

  /** Starts a batch, in which every value is missing. */
  begin(length: number): void {
    const threshold = Math.max(HIGH_CARDINALITY_SHARE * this.length, MIN_NEW_TEXTS);
    this.length = length;
    this.recordErrors = '';
    if (this.objects.length > 0) this.objects = [];
    for (let field = 0; field < this.#columns; field++) {
      this.isHighCardinality[field] ||= this.#newTexts[field]! > threshold;
      this.clear(field);
    }
  }

  /** The most rows that fit the staging buffer. Writes past its end are lost, and must be redone. */
  get maxRows(): number {
    return Math.floor(STAGING_CELLS / this.#columns);
  }

  /** The fields, and after them the selected paths. */
  get #columns(): number {
    return this.width + (this.selection?.paths.length ?? 0);
  }

  clear(field: number): void {
    const start = field * this.length;
    if (this.length === 1) staging.kinds[start] = Kind.Missing;
    else staging.kinds.fill(Kind.Missing, start, start + this.length);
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
    this.isHighCardinality[position] = false;
    this.clear(position);
    return this.width++;
  }

  setHostType(field: number, type: HostType | undefined): void {
    if (this.hostTypes[field] === type) return;
    this.hostTypes[field] = type;
    this.hasSchemaChanged = true;
  }

  #rename(position: number, name: string): void {
    if (position === MAX_FIELDS) {
      throw createError('limit', `The rows have more than ${MAX_FIELDS} different properties.`, {
        hint: 'Each property is a column. Put what varies in a value, not in a name.',
      });
    }
    for (const forgotten of this.names.splice(position)) this.#positions.delete(forgotten);
    this.#positions.set(name, this.names.push(name) - 1);
    this.hasSchemaChanged = true;
  }

  /** The code of a text that the dictionary lacks, or that was not looked up. */
  newCode(field: number, text: string): number {
    this.#newTexts[field]!++;
    this.isHighCardinality[field] ||= text.length > MAX_HASHED_LENGTH;
    return this.isHighCardinality[field] ? this.dictionary.add(text) : this.dictionary.code(text);
  }

  set(cell: number, kind: Kind, value: number | string): void {
    staging.kinds[cell] = kind;
    staging.values[cell] = typeof value === 'string' ? this.dictionary.code(value) : value;
  }

  /** For what is neither a number nor a string. */
  writeOtherValue(cell: number, value: unknown): void {
    if (value == null) this.set(cell, Kind.Null, 0);
    else if (typeof value === 'boolean') this.set(cell, Kind.Boolean, Number(value));
    else if (typeof value === 'bigint') this.#writeBigInt(cell, value);
    else if (isDate(value)) this.set(cell, Kind.Date, value.getTime());
    else if (value instanceof UnsupportedValue) this.set(cell, Kind.Unsupported, value.description);
    else if (isObject(value) && !ArrayBuffer.isView(value)) this.#writeObject(cell, value);
    else this.set(cell, Kind.Unsupported, describe(value));
  }

  #writeBigInt(cell: number, value: bigint): void {
    if (Number.isSafeInteger(Number(value))) this.set(cell, Kind.Integer, Number(value));
    else this.set(cell, Kind.Digits, String(value));
  }

  #writeObject(cell: number, value: object): void {
    if (this.selection && isPlain(value))
      this.set(cell, Kind.Deferred, this.objects.push(value) - 1);
    else this.serialise(cell, value);
  }

  /** The JSON of a `Deferred` value, or else why it has none. */
  deferredJSON(position: number): string {
    try {
      return toJSON(this.objects[position]!);
    } catch (error) {
      if (error === TOO_LONG) return OVERSIZED_OBJECT;
      return `an object whose JSON threw ${describeThrown(error)}`;
    }
  }

  /** An object is its JSON. That of a URL, or of a date from a library, is a string. */
  serialise(cell: number, value: object): void {
    if (this.dictionary.hasOverflowed) return;
    try {
      const json = toJSON(value);
      if (json[0] === '{' || json[0] === '[') return this.set(cell, Kind.Nested, json);
      const field = Math.floor(cell / this.length);
      if (json === 'null') this.#warnOfNull(this.#nameOf(field));
      writeValue(this, field, cell, JSON.parse(json));
    } catch (error) {
      if (error === TOO_LONG) return void (this.dictionary.hasOverflowed = true);
      this.set(cell, Kind.Invalid, `an object whose JSON threw ${describeThrown(error)}`);
    }
  }

  #nameOf(column: number): string {
    return column < this.width
      ? this.names[column]!
      : this.selection!.paths[column - this.width]!.field;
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
    const cells = this.#columns * this.length;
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

/** Writes a value to a cell. It closes over the arrays because bundlers turn `const` into `var`. */
export const writeValue = (({ kinds, values }) =>
  function (builder: BatchBuilder, field: number, cell: number, value: unknown): void {
    if (typeof value === 'number') {
      kinds[cell] = Kind.Number;
      values[cell] = value;
    } else if (typeof value === 'string') {
      const isLookedUp = !builder.isHighCardinality[field] && value.length <= MAX_HASHED_LENGTH;
      const code = isLookedUp ? builder.dictionary.codes[value] : undefined;
      kinds[cell] = Kind.Text;
      values[cell] = code ?? builder.newCode(field, value);
    } else {
      builder.writeOtherValue(cell, value);
    }
  })(staging);
