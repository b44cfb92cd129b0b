// Reads the caller's rows: each one's time as a number, and its key as a number too.
import { withOneShotEngine } from '../engine.js';
import { createError, readError, argumentError } from '../create-error.js';
import { describe, isObject, joinWords } from '../inspect.js';
import { copyValue } from '../input/copies.js';
import { pack } from '../packed-strings.js';
import { intervalWarnings, readTimes, type EpochUnit } from '../time.js';
import type { Diagnostic } from '../types.js';
import { Keys } from './keys.js';

export type Accessor = PropertyKey | ((row: never) => unknown);

export function readAccessor(name: string, value: unknown): Accessor {
  if (['string', 'number', 'symbol', 'function'].includes(typeof value)) return value as Accessor;
  throw argumentError(name, "a property's name or a function", value);
}

export interface KeyedRows {
  rows: unknown[];
  /** Milliseconds from 1970, with NaN for a row without a time. */
  times: Float64Array;
  /** For each row, its key's position in `keyValues`. */
  keys: Uint32Array;
  keyValues: unknown[];
}

interface Accessors {
  time?: Accessor | undefined;
  key?: Accessor | undefined;
  epochUnit?: EpochUnit | undefined;
}

const REUSED_OBJECT: Diagnostic = {
  severity: 'warning',
  code: 'data',
  message:
    'The iterator gives one object again and again, so the rows of every window show its last values.',
  hint: 'Yield a copy, as in yield { ...row }.',
};

/** Also logs any warnings about the rows and the call's `options`, in one console message. */
export function readRows(
  given: unknown,
  { time, key, epochUnit }: Accessors,
  options: unknown,
): KeyedRows {
  if (!isObject(given) || !(Symbol.iterator in given))
    throw argumentError('rows', 'an array', given);
  const [timeOf, keyOf, isArray] = [getter(time), getter(key), Array.isArray(given)];
  const [rows, timeValues, keys] = [[] as unknown[], [] as unknown[], new Keys(key !== undefined)];
  let isReused = false;
  try {
    // Each row is read before the next is asked for, since an iterator may change it then.
    for (const row of given as unknown as Iterable<never>) {
      timeValues.push(isArray ? timeOf(row) : copyValue(timeOf(row)));
      keys.add(keyOf(row));
      isReused ||= !isArray && isObject(row) && row === rows.at(-1);
      rows.push(row);
    }
  } catch (cause) {
    throw readError(`rows[${rows.length}]`, cause, 'data');
  }
  const nameOf = (row: number) => `The time of rows[${row}]`;
  const { times, warnings } = readTimes(timeValues, { epochUnit, nameOf, code: 'data' });
  checkPropertyExists(rows, time, false);
  checkPropertyExists(rows, key, true);
  warn([...intervalWarnings(options), ...warnings, ...(isReused ? [REUSED_OBJECT] : [])]);
  return { rows, times, keys: new Uint32Array(keys.numbers), keyValues: keys.values };
}

function getter(accessor: Accessor | undefined): (row: never) => unknown {
  if (accessor === undefined) return () => undefined;
  return typeof accessor === 'function' ? accessor : row => row[accessor];
}

/** These functions return a plain array, which has no place for warnings. */
function warn(warnings: Diagnostic[]): void {
  if (!warnings.length) return;
  console.warn(warnings.map(({ message, hint }) => `tumblehop: ${message} ${hint}`).join('\n'));
}

/** A property that no row has is an error, unless it may be missing and resembles no other name. */
function checkPropertyExists(
  rows: unknown[],
  property: Accessor | undefined,
  mayBeMissing: boolean,
): void {
  if (property === undefined || typeof property === 'function' || !rows.length) return;
  if (rows.some(row => property in Object(row))) return;
  const names = Object.keys(rows[0] as object);
  const near = withOneShotEngine(wasm => wasm.suggest(String(property), pack(names)));
  if (mayBeMissing && !near) return;
  throw createError('unknown-column', `No row has a property ${describe(property)}.`, {
    hint: near
      ? `Did you mean ${near}?`
      : `The first row has ${joinWords(names, 'and') || 'none'}.`,
  });
}
