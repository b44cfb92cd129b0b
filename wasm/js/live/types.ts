// The public types of live pipelines.
/// <reference lib="esnext.disposable" preserve="true" />
import type { Data, Diagnostic, Duration, Options, Rejected, Row, Table, Time } from '../types.js';

/**
 * What `open` takes.
 * @example
 * const forMonths: OpenOptions = { retain: '1 hour', idle: '30s', maxAhead: '5 minutes' };
 */
export interface OpenOptions extends Options {
  /**
   * What time retention, `IDLE` and `EMIT EVERY` run on: real time (the default), only `advanceClock` from 0, or the
   * rows' own arrival times as in `query`.
   */
  clock?: 'wall' | 'manual' | 'data' | undefined;
  /** With `false`, results are only reported as changes, and not kept for `read`. */
  store?: boolean | undefined;
  /** Deletes the results of final windows this far behind the watermark. */
  retain?: Duration | undefined;
  /** After this long without a row, an input's watermark moves with the clock. */
  idle?: Duration | undefined;
  /** Rejects as `future` a row that is this far ahead of the clock. */
  maxAhead?: Duration | undefined;
  /** What `snapshot` gave. The pipeline goes on from there, and `initial` has its stored rows. */
  restore?: Uint8Array | ArrayBuffer | undefined;
}

export interface FeedOptions {
  /** Cancels the source. The call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/**
 * What happened to one result row. An output with a primary key or `GROUP BY` reports updates, and
 * a `key` that is equal for all changes to the same row.
 * @example
 * const rows = new Map<string | undefined, Row>();
 * const apply = ({ op, key, row }: Change) => (op === 'delete' ? rows.delete(key) : rows.set(key, row));
 */
export type Change<R = Row> =
  | { output: string; op: 'insert' | 'delete'; row: R; key?: string }
  | { output: string; op: 'update'; row: R; before: R; key: string };

/**
 * What one call, or the wall clock, brought.
 * @example
 * const step: Step = open('SELECT id FROM t', { t: [] }).insert('t', { id: 7 });
 * step.changes.map(change => change.row); // [{ id: 7 }]
 */
export interface Step<R = Row> {
  /** Net over the call, deletes first. */
  readonly changes: Change<R>[];
  readonly rejected: Rejected[];
  /** Warnings and notes. */
  readonly warnings: Diagnostic[];
}

/**
 * What a pipeline holds, and what its inputs have seen.
 * @example
 * const stats: Stats = open('SELECT id FROM t', { t: [{ id: 7 }] }).stats();
 * stats.storedRows; // 1
 */
export interface Stats {
  /** The rows, groups and sessions that it holds to work with. */
  workingRows: number;
  /** The result rows that it keeps for `read`. */
  storedRows: number;
  /** About how much memory all of that takes. */
  bytes: number;
  inputs: {
    name: string;
    /** How many rows it has taken. */
    accepted: number;
    /** How many it has turned away, by reason. */
    rejected: Record<string, number>;
    /** Absent if the input has none. While it is `null`, it holds back whatever reads the input. */
    watermark?: Time | null;
    /** With `IDLE`: whether it has had no row for that long. */
    idle?: boolean;
    /** With `PER`: the partitions that have had a row, in order of their first. */
    partitions?: {
      /** Its values in the columns of `PER`. */
      key: Row;
      watermark: Time | null;
      idle: boolean;
      /** Whether it is the one that holds the input's watermark back, or one of several. */
      slowest: boolean;
    }[];
    /** With `PER`: how many more of its `PARTITIONS` must have a row before it has a watermark. */
    awaitedPartitions?: number;
  }[];
}

/**
 * A running script. Its methods need no `this`, so they can be handed on as they are. `for await`
 * gives each later step, until `end` or `close`.
 * @example
 * const live: Pipeline = open('SELECT SUM(n) AS total FROM t', { t: [] });
 * live.insert('t', [{ n: 1 }, { n: 2 }]);
 * live.read().rows; // [{ total: 3 }]
 * live.close();
 */
export interface Pipeline<R = Row> extends AsyncIterable<Step<R>> {
  /** What `inputs`, `INSERT` and adapters brought. */
  readonly initial: Step<R>;
  /** Adds rows. In this and the next three, a row with its own `_op` is a `data` error. */
  insert(input: string, data: Data): Step<R>;
  /** Replaces the rows that have these keys. */
  update(input: string, data: Data): Step<R>;
  /** Updates the rows whose keys are there, and inserts the others. */
  upsert(input: string, data: Data): Step<R>;
  /** Removes rows. They need only their keys. */
  delete(input: string, data: Data): Step<R>;
  /** Does what each row says in its `_op` or `ESP_OPS`. */
  apply(input: string, data: Data): Step<R>;
  /**
   * Inserts what a stream, a Response, a Blob or an async iterable gives, as it comes. It yields to
   * the page, and waits for `for await` loops that are behind. It does not call `end`.
   */
  feed(input: string, source: Data, options?: FeedOptions): Promise<void>;
  /** Moves the clock, for time retention, `IDLE` and `EMIT EVERY`. It is an error on the wall clock. */
  advanceClock(time: Time): Step<R>;
  /** Sets an input's watermark, which never goes back. */
  advanceWatermark(input: string, time: Time): Step<R>;
  /** Makes every window final. After it reads work, and writes throw `closed`. */
  end(): Step<R>;
  /** An output or named window, by default the last. It is the same object until it changes, and so is each of its rows. */
  read<T = R>(name?: string): Table<T>;
  /**
   * Hears every call's step, and what the wall clock brings, in order. Returns a function that
   * stops it. What a listener throws is thrown by the call, once every listener has heard.
   */
  subscribe(listener: (step: Step<R>) => void): () => void;
  stats(): Stats;
  /** Its whole state, for the option `restore`. It also works after `end`. */
  snapshot(): Uint8Array;
  /** Frees its memory and its timer. Later calls throw `closed`. */
  close(): void;
  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void;
}
