// The public types of the functions that need no SQL.
import type { Duration, Time, TimestampForm } from '../types.js';

/**
 * One key's rows in one window. `start` is inside it and `end` is not.
 * @example
 * const size = ({ rows }: RowWindow<object>) => rows.length;
 */
export interface RowWindow<T, Key = unknown, Bound = Date> {
  start: Bound;
  end: Bound;
  /** Undefined if no key was asked for. A key that is missing from a row is `null`. */
  key: Key;
  /** The caller's own objects, in the order in which they were given. */
  rows: T[];
}

/** What a key is taken from: a property, or a function. */
export type KeyBy<T> = keyof T | ((row: T) => unknown);

/** What a function returns. If no key was asked for, `By` is all of `KeyBy`. */
export type Windows<T, By, Bound> = RowWindow<
  T,
  KeyBy<T> extends By ? undefined : NullIfMissing<KeyFrom<T, By>>,
  Bound
>[];

type KeyFrom<T, By> = By extends (row: T) => infer Key ? Key : T[By & keyof T];

type NullIfMissing<Key> = Key extends undefined ? null : Key;

export type BoundIn<F extends TimestampForm> = { date: Date; iso: string; epochMs: number }[F];

/** Also a bigint, and a Luxon, Day.js, moment or Temporal value, whose JSON is a time. */
type AnyTime = Time | bigint | { toJSON(): unknown };

export interface TimeOptions<T, F> {
  /** A property, or a function. A row whose time is `null` or missing is in no window. */
  time: keyof T | ((row: T) => AnyTime | null | undefined);
  /** What a number counts from 1970. Without it, milliseconds, with a warning if it looks like another. */
  epochUnit?: 's' | 'ms' | 'us' | 'ns' | undefined;
  /** How `start` and `end` are given. The default is `'date'`. */
  timestamps?: F | undefined;
}

export interface KeyedOptions<T, By, F> extends TimeOptions<T, F> {
  /** A property, or a function. Dates, arrays and plain objects are compared by their content. */
  key?: By | undefined;
}

export interface GridOptions<T, By, F> extends KeyedOptions<T, By, F> {
  size: Duration;
  /** Moves the windows, which otherwise count from 1970-01-01. */
  offset?: Duration | undefined;
  /** An IANA name or an offset. Days, weeks (from Monday) and months then follow its calendar. */
  timeZone?: string | undefined;
}

export interface FillOptions {
  /** Adds every key's empty windows: those among the rows, or those that overlap a range. */
  fill?: boolean | { from?: AnyTime | undefined; to?: AnyTime | undefined } | undefined;
}

export interface PerOptions<By> {
  /** A property, or a function: each of its values fills batches of its own. */
  per?: By | undefined;
}
