// Reads the caller's rows: each one's time as a number, and its key as a number too.
import { onScratch } from '../engine.js';
import {
  attempt,
  describe,
  fault,
  isDate,
  isObject,
  list,
  readingFailed,
  tagOf,
  wrongArgument,
} from '../faults.js';
import { pack } from '../texts.js';
import { readTime, tryTime } from '../time.js';

export type Accessor = PropertyKey | ((row: never) => unknown);

export function readAccessor(name: string, value: unknown): Accessor {
  if (['string', 'number', 'symbol', 'function'].includes(typeof value)) return value as Accessor;
  throw wrongArgument(name, "a property's name or a function", value);
}

export function readRows(rows: unknown): unknown[] {
  if (Array.isArray(rows)) return rows;
  if (!isObject(rows) || !(Symbol.iterator in rows)) throw wrongArgument('rows', 'an array', rows);
  return attempt('rows', () => [...(rows as unknown as Iterable<unknown>)]);
}

/** Calls `use` with what `accessor` gives for each row. */
function visit(rows: unknown[], accessor: Accessor, use: (value: unknown, at: number) => void) {
  const read = typeof accessor === 'function' ? accessor : (row: never) => row[accessor];
  let at = 0;
  try {
    for (; at < rows.length; at++) use(read(rows[at] as never), at);
  } catch (cause) {
    throw readingFailed(`rows[${at}]`, cause, 'data');
  }
}

/** A property that no row has is an error, unless it may be missing and looks like no slip. */
function checkSpelling(rows: unknown[], property: Accessor, mayBeMissing: boolean): void {
  if (typeof property === 'function' || !rows.length) return;
  if (rows.some(row => property in Object(row))) return;
  const names = Object.keys(rows[0] as object);
  const near = onScratch(wasm => wasm.suggest(String(property), pack(names)));
  if (mayBeMissing && !near) return;
  throw fault('unknown-column', `No row has a property ${describe(property)}.`, {
    hint: near ? `Did you mean ${near}?` : `The first row has ${list(names, 'and') || 'none'}.`,
  });
}

/** Milliseconds from 1970, with NaN for a row without a time. */
export function timesOf(rows: unknown[], accessor: Accessor): Float64Array {
  const times = new Float64Array(rows.length);
  visit(rows, accessor, (value, at) => {
    times[at] =
      value == null ? NaN : (tryTime(value) ?? readTime(`The time of rows[${at}]`, value, 'data'));
  });
  checkSpelling(rows, accessor, false);
  return times;
}

export interface Keys {
  /** For each row, its key's position in `values`. */
  numbers: Uint32Array;
  /** In the order in which they first appear. */
  values: unknown[];
}

export function keysOf(rows: unknown[], accessor: Accessor | undefined): Keys {
  const numbers = new Uint32Array(rows.length);
  if (accessor === undefined) return { numbers, values: [undefined] };
  const values: unknown[] = [];
  const identities = new Numbering();
  const composites = new Map<string, object>();
  const byContent = (key: object) => {
    const content = spell(key, identities);
    return composites.get(content) ?? (composites.set(content, key), key);
  };
  const keys = new Numbering();
  visit(rows, accessor, (value, at) => {
    const key = isObject(value) ? byContent(value) : (value ?? null);
    if ((numbers[at] = keys.of(key)) === values.length) values.push(key);
  });
  checkSpelling(rows, accessor, true);
  return { numbers, values };
}

class Numbering {
  readonly #numbers = new Map<unknown, number>();

  of(value: unknown): number {
    let number = this.#numbers.get(value);
    if (number === undefined) this.#numbers.set(value, (number = this.#numbers.size));
    return number;
  }
}

/** The same text for dates, arrays and plain objects that hold the same. */
function spell(value: unknown, identities: Numbering): string {
  if (isDate(value)) return `@${value.getTime()}`;
  if (Array.isArray(value)) return `[${value.map(item => spell(item, identities))}]`;
  const isPlain = tagOf(value) === 'Object' && (value as object).constructor?.name === 'Object';
  if (!isPlain) return String(identities.of(value ?? null));
  const entries = Object.entries(value as object).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${spell(entries, identities)}}`;
}
