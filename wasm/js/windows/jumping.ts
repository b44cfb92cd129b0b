// `jumping`: the batches that `KEEP EVERY` would retain and then evict.
import { withOneShotEngine } from '../engine.js';
import { createError } from '../create-error.js';
import { readCount, readOptions, type Read } from '../option-readers.js';
import { presentTime } from '../output/values.js';
import type { Duration, TimestampForm } from '../types.js';
import { readKeyAccessor } from './accessors.js';
import { WindowCollector } from './collector.js';
import { readFixed, required, TIMED } from './options.js';
import { readRows } from './rows.js';
import type { BoundIn, KeyBy, PerOptions, TimeOptions, Windows } from './types.js';

/** @internal */
export const JUMPING_OPTIONS = {
  ...TIMED,
  per: readKeyAccessor,
  rows: readCount,
  every: readFixed,
  offset: readFixed,
};

/**
 * Batches of so many `rows`, in order, the unfinished last one included. `start` and `end` are the
 * array positions of a batch's first row and of one past its last.
 * @example
 * const batches = jumping(['a', 'b', 'c'], { rows: 2 });
 * batches.map(({ start, end, rows }) => [start, end, rows]); // [[0, 2, ['a', 'b']], [2, 3, ['c']]]
 */
export function jumping<T, const By extends KeyBy<T> = KeyBy<T>>(
  rows: Iterable<T>,
  options: PerOptions<By> & Partial<TimeOptions<T, never>> & { rows: number },
): Windows<T, By, number>;
/**
 * A batch for `every` interval of `time` in which rows arrive. The clock never goes back, so a row
 * that is out of order joins the batch that is filling. `tumble` goes by each row's own time.
 * @example
 * const batches = jumping([{ at: 0 }, { at: 4900 }, { at: 5000 }], { time: 'at', every: '5s' });
 * batches.map(batch => batch.rows.length); // [2, 1]
 */
export function jumping<T, const By extends KeyBy<T> = KeyBy<T>, F extends TimestampForm = 'date'>(
  rows: Iterable<T>,
  options: PerOptions<By> & TimeOptions<T, F> & { every: Duration; offset?: Duration | undefined },
): Windows<T, By, BoundIn<F>>;
export function jumping(given: unknown, options: unknown): unknown[] {
  const read = readOptions('options', options, JUMPING_OPTIONS);
  const { per, epochUnit, order, offset = 0, timestamps = 'date' } = read;
  const { count, every } = batching(read);
  const time = count === undefined || order === 'time' ? required('time', read.time) : undefined;
  const rows = readRows(given, { time, key: per, epochUnit }, options);
  const collector = new WindowCollector(rows);
  if (count !== undefined) {
    return collector
      .add(withOneShotEngine(wasm => wasm.batchesOfRows(rows.keys, count)))
      .finish(Number, order);
  }
  collector.add(
    withOneShotEngine(wasm => wasm.batchesOfTime(rows.times, rows.keys, every!, offset)),
  );
  return collector.finish(bound => presentTime(timestamps, bound), order);
}

/** @internal */
export function batching({ rows: count, every }: Read<typeof JUMPING_OPTIONS>) {
  if ((count === undefined) === (every === undefined)) {
    throw createError('argument', 'jumping takes exactly one of the options rows and every.', {
      hint: "Give { rows: 5 }, or { time: 'at', every: '5 seconds' }.",
    });
  }
  return { count, every };
}
