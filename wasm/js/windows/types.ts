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
  /** The caller's own objects, in the order in which they were given unless that of time is asked for. */
  rows: T[];
}

/** Only its first step is checked: listing all paths is too slow for rows such as DOM events. */
type Path<T> = `${keyof T & string}.${string}`;

type ValueAt<T, P> = T extends null | undefined
  ? null
  : P extends keyof T
    ? T[P]
    : P extends `${infer Head extends keyof T & string}.${infer Rest}`
      ? ValueAt<T[Head], Rest>
      : unknown;

type OneKeyBy<T> = keyof T | Path<T> | ((row: T) => unknown);

/** What a key is taken from: a property, a dotted path or a function, or several of them. */
export type KeyBy<T> = OneKeyBy<T> | readonly OneKeyBy<T>[];

/** If no key was asked for, `By` is all of `KeyBy`. */
export type KeyOf<T, By> = KeyBy<T> extends By ? undefined : NullIfMissing<KeyFrom<T, By>>;

/** What a function returns. */
export type Windows<T, By, Bound> = RowWindow<T, KeyOf<T, By>, Bound>[];

type KeyFrom<T, By> = By extends readonly unknown[]
  ? { -readonly [At in keyof By]: NullIfMissing<KeyFrom<T, By[At]>> }
  : By extends (row: T) => infer Key
    ? Key
    : ValueAt<T, By>;

type NullIfMissing<Key> = Key extends undefined ? null : Key;

export type BoundIn<F extends TimestampForm> = { date: Date; iso: string; epochMs: number }[F];

/** Also a bigint, and a Luxon, Day.js, moment or Temporal value, whose JSON is a time. */
type AnyTime = Time | bigint | { toJSON(): unknown };

export type RowOrder = 'given' | 'time';

export interface TimeOptions<T, F> {
  /** A property, a dotted path or a function. A row whose time is `null` or missing is in no window. */
  time: keyof T | Path<T> | ((row: T) => AnyTime | null | undefined);
  /** What a number counts from 1970. Without it, milliseconds, with a warning if it looks like another. */
  epochUnit?: 's' | 'ms' | 'us' | 'ns' | undefined;
  /** How `start` and `end` are given. The default is `'date'`. */
  timestamps?: F | undefined;
  /** The order of each window's rows. The default is `'given'`. Equal times keep that order. */
  order?: RowOrder | undefined;
}

export interface KeyedOptions<T, By, F> extends TimeOptions<T, F> {
  /**
   * A property, a dotted path or a function, or an array of them for an array as the key. Dates,
   * arrays and plain objects are compared by their content.
   */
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
  /** As `key`: each of its values fills batches of its own. */
  per?: By | undefined;
}

/** `time` as a function may say what the rows are, and as a name must not. */
export type LiveOptions<T> = {
  time?: PropertyKey | ((row: T) => unknown);
  /** How far the watermark trails the latest time. The default is 0. With `Infinity`, only `advance` moves it. */
  lateness?: Duration | undefined;
};

/** `NoInfer`, for compilers before 5.4 too. */
export type Given<T> = [T][T extends unknown ? 0 : never];

/** If only the rows' type was given, nothing is known of the key. */
export type LiveKey<T, By> = KeyBy<T> extends By ? unknown : KeyOf<T, By>;

/**
 * Windows that are built as rows come. A window's rows are in time order. Its methods need no `this`.
 * @example
 * const seconds: LiveWindows<number> = liveWindows<number>('tumble', { time: ms => ms, size: '1s' });
 * seconds.push([1200, 1100]).late; // [1100]
 * seconds.advance(2000).closed.map(second => second.rows); // [[1200]]
 */
export interface LiveWindows<T, Key = unknown, Bound = Date> {
  /** Adds rows. Returns the windows that they close, and the rows that were behind the watermark. */
  push(rows: Iterable<T>): { closed: RowWindow<T, Key, Bound>[]; late: T[] };
  /** Sets the watermark, which never goes back. */
  advance(time: Time): { closed: RowWindow<T, Key, Bound>[]; late: T[] };
  /** Closes every window. After it, all but `current` throw `closed`. */
  end(): { closed: RowWindow<T, Key, Bound>[]; late: T[] };
  /** The windows that are still open, with their rows so far. */
  current(): RowWindow<T, Key, Bound>[];
}
