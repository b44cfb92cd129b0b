// Reads the caller's rows: each one's time as a number, and its key as a number too.
import { readError, argumentError } from '../create-error.js';
import { isObject } from '../inspect.js';
import { intervalWarnings, readTimes, snapshotOfTime, type EpochUnit } from '../time.js';
import type { Diagnostic } from '../types.js';
import { checkPropertyExists, getter, type Accessor } from './accessors.js';
import { Keys } from './keys.js';

export interface TimedRows {
  rows: unknown[];
  /** Milliseconds from 1970, with NaN for a row without a time. */
  times: Float64Array;
  /** For each row, its key's id. */
  keys: Uint32Array;
}

export interface KeyedRows extends TimedRows {
  /** The keys by id, which is the order in which they first appear. */
  keyValues: unknown[];
}

export interface Accessors {
  time?: Accessor | undefined;
  key?: Accessor | Accessor[] | undefined;
  epochUnit?: EpochUnit | undefined;
}

const REUSED_OBJECT: Diagnostic = {
  severity: 'warning',
  code: 'data',
  message:
    'The iterator gives one object again and again, so the rows of every window show its last values.',
  hint: 'Yield a copy, as in yield { ...row }.',
};

/** Reads the rows of one call, or of each push to live windows. */
export class RowReader {
  readonly keys: Keys;
  readonly #accessors: Accessors;
  /** The properties that no row has had yet, each with whether it may be missing. */
  #unseen: [Accessor, boolean][];
  #optionWarnings: Diagnostic[];
  #hasWarned = false;

  constructor(accessors: Accessors, options: unknown) {
    const { time, key } = accessors;
    this.keys = new Keys(key !== undefined);
    this.#accessors = accessors;
    this.#unseen = [key ?? []].flat().map(part => [part, true]);
    if (time !== undefined) this.#unseen.unshift([time, false]);
    this.#optionWarnings = intervalWarnings(options);
  }

  read(given: unknown): TimedRows {
    if (!isObject(given) || !(Symbol.iterator in given))
      throw argumentError('rows', 'an array', given);
    const { time, key, epochUnit } = this.#accessors;
    const [timeOf, keyOf, isArray] = [getter(time), getter(key), Array.isArray(given)];
    const [rows, timeValues, keys] = [[] as unknown[], [] as unknown[], [] as number[]];
    let isReused = false;
    try {
      // Each row is read before the next is asked for, since an iterator may change it then.
      for (const row of given as unknown as Iterable<never>) {
        timeValues.push(isArray ? timeOf(row) : snapshotOfTime(timeOf(row)));
        keys.push(this.keys.idOf(keyOf(row)));
        isReused ||= !isArray && isObject(row) && row === rows.at(-1);
        rows.push(row);
      }
    } catch (cause) {
      throw readError(`rows[${rows.length}]`, cause, 'data');
    }
    const nameOf = (row: number) => `The time of rows[${row}]`;
    const { times, warnings } = readTimes(timeValues, { epochUnit, nameOf, code: 'data' });
    this.#unseen = this.#unseen.filter(unseen => !checkPropertyExists(rows, ...unseen));
    this.#warn(isReused ? [...warnings, REUSED_OBJECT] : warnings);
    return { rows, times, keys: new Uint32Array(keys) };
  }

  /** The results have no place for warnings. A feed is warned of once, and not at every push. */
  #warn(ofRows: Diagnostic[]): void {
    const warnings = [...this.#optionWarnings.splice(0), ...(this.#hasWarned ? [] : ofRows)];
    this.#hasWarned ||= ofRows.length > 0;
    if (!warnings.length) return;
    console.warn(warnings.map(({ message, hint }) => `tumblehop: ${message} ${hint}`).join('\n'));
  }
}

export function readRows(given: unknown, accessors: Accessors, options: unknown): KeyedRows {
  const reader = new RowReader(accessors, options);
  return { ...reader.read(given), keyValues: reader.keys.all().map(key => key.value) };
}
