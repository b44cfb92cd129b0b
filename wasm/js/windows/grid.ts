// `tumble`, `hop` and `cumulate`: aligned windows, whose bounds do not depend on the data.
import type { WindowAssigner } from '../../generated/engine.js';
import type { Glue } from '../../generated/glue.js';
import { withOneShotEngine } from '../engine.js';
import { readOptions, type Read } from '../option-readers.js';
import { presentTime } from '../output/values.js';
import { readInterval } from '../time.js';
import type { Duration, TimestampForm } from '../types.js';
import { WindowCollector } from './collector.js';
import { GRID, gridLength, readFill, required, type Fill } from './options.js';
import { readRows } from './rows.js';
import type { BoundIn, KeyBy, FillOptions, GridOptions, Windows } from './types.js';

/**
 * Windows of one size, end to end. With a `timeZone`, days, weeks (from Monday) and months follow
 * that zone's calendar.
 * @example
 * const sales = [{ at: '2026-03-04 10:05', total: 3 }, { at: '2026-03-04 12:30', total: 4 }];
 * const hours = tumble(sales, { time: 'at', size: '1 hour', fill: true });
 * hours.map(hour => hour.rows.length); // [1, 0, 1]
 */
export function tumble<T, const By extends KeyBy<T> = KeyBy<T>, F extends TimestampForm = 'date'>(
  rows: Iterable<T>,
  options: GridOptions<T, By, F> & FillOptions,
): Windows<T, By, BoundIn<F>> {
  return assignWindows('tumble', rows, options);
}

/**
 * Windows of one size, a new one every `slide`. A row is in each window that holds its time.
 * With a `timeZone`, both lengths are a day or more, and follow that zone's calendar.
 * @example
 * const windows = hop([{ at: 7000 }], { time: 'at', size: '5s', slide: '2s', timestamps: 'epochMs' });
 * windows.map(window => window.start); // [4000, 6000]
 */
export function hop<T, const By extends KeyBy<T> = KeyBy<T>, F extends TimestampForm = 'date'>(
  rows: Iterable<T>,
  options: GridOptions<T, By, F> & FillOptions & { slide: Duration },
): Windows<T, By, BoundIn<F>> {
  return assignWindows('hop', rows, options);
}

/**
 * Windows that share a start and grow by `step`, until they reach `size` and start again.
 * With a `timeZone`, both lengths are a day or more, and follow that zone's calendar.
 * @example
 * const sofar = cumulate([{ at: 0 }, { at: 1500 }], { time: 'at', step: '1s', size: '3s' });
 * sofar.map(window => window.rows.length); // [1, 2, 2]
 */
export function cumulate<T, const By extends KeyBy<T> = KeyBy<T>, F extends TimestampForm = 'date'>(
  rows: Iterable<T>,
  options: GridOptions<T, By, F> & { step: Duration },
): Windows<T, By, BoundIn<F>> {
  return assignWindows('cumulate', rows, options);
}

/** @internal */
export const GRID_OPTIONS = {
  tumble: { ...GRID, fill: readFill },
  hop: { ...GRID, slide: readInterval, fill: readFill },
  cumulate: { ...GRID, step: readInterval },
};

/** @internal */
type GridKind = keyof typeof GRID_OPTIONS;
/** @internal */
type Readers = typeof GRID_OPTIONS.hop & typeof GRID_OPTIONS.cumulate;

/** @internal */
export function createAssigner(wasm: Glue, kind: GridKind, read: Read<Readers>): WindowAssigner {
  const { offset = 0, timeZone } = read;
  const length = (name: 'size' | 'slide' | 'step') => gridLength(name, read[name], timeZone);
  if (kind === 'tumble') return wasm.WindowAssigner.tumble(length('size'), offset, timeZone);
  const first = length(kind === 'hop' ? 'slide' : 'step');
  return wasm.WindowAssigner[kind](first, length('size'), offset, timeZone);
}

function assignWindows(kind: GridKind, given: unknown, options: unknown): never[] {
  const read = readOptions('options', options, GRID_OPTIONS[kind] as Readers);
  const { time, key, epochUnit, order, timestamps = 'date' } = read;
  const fill = read.fill?.(epochUnit);
  const rows = readRows(given, { time: required('time', time), key, epochUnit }, options);
  const { times, keys, keyValues } = rows;
  const collector = new WindowCollector(rows);
  withOneShotEngine((wasm, engine) => {
    const assigner = createAssigner(wasm, kind, read);
    try {
      const range = new Float64Array(fill && keyValues.length ? fillRange(fill, times) : []);
      const { assignments, filled } = engine.call(() =>
        assigner.assign(times, keys, keyValues.length, range, fill?.to === undefined),
      );
      collector.add(assignments).fill(filled);
    } finally {
      engine.free(assigner);
    }
  });
  return collector.finish(bound => presentTime(timestamps, bound), order);
}

/** `[from, to]`, by default the rows' earliest and latest time. Empty if a bound is unknown. */
function fillRange(fill: ReturnType<Fill>, times: Float64Array): number[] {
  const { from = extreme(times, -1), to = extreme(times, 1) } = fill;
  return Number.isNaN(from + to) ? [] : [from, to];
}

/** The latest time, or with a `sign` of -1 the earliest. NaN if there is none. */
function extreme(times: Float64Array, sign: 1 | -1): number {
  return times.reduce(
    (best, time) => (sign * time > sign * best || isNaN(best) ? time : best),
    NaN,
  );
}
