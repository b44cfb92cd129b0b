// `tumble`, `hop` and `cumulate`: windows that are where they are whatever rows there are.
import type { Grid } from '../../generated/engine.js';
import type { Glue } from '../../generated/glue.js';
import { onScratch } from '../engine.js';
import { expectText } from '../faults.js';
import { readOptions, type Read } from '../option-readers.js';
import { presentTime } from '../output/values.js';
import { readLength } from '../time.js';
import type { Duration, TimestampForm } from '../types.js';
import { Gathering, MOST_WINDOWS } from './gather.js';
import { fixed, GRID, KEYED, readFill, readFixed, required, type Fill } from './options.js';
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
export function tumble<T, By extends KeyBy<T> = KeyBy<T>, F extends TimestampForm = 'date'>(
  rows: Iterable<T>,
  options: GridOptions<T, By, F> & FillOptions & { timeZone?: string | undefined },
): Windows<T, By, BoundIn<F>> {
  const readers = { ...GRID, size: readLength, fill: readFill, timeZone: expectText };
  const { size, offset = 0, timeZone, ...rest } = readOptions('options', options, readers);
  const length = required('size', size);
  return onGrid(rows, rest, options, ({ Grid }) =>
    timeZone === undefined
      ? Grid.tumble(fixed('options.size', length), offset)
      : Grid.calendar(length.ms, length.months, offset, timeZone),
  );
}

/**
 * Windows of one size, a new one every `slide`. A row is in each window that holds its time.
 * @example
 * const windows = hop([{ at: 7000 }], { time: 'at', size: '5s', slide: '2s', timestamps: 'epochMs' });
 * windows.map(window => window.start); // [4000, 6000]
 */
export function hop<T, By extends KeyBy<T> = KeyBy<T>, F extends TimestampForm = 'date'>(
  rows: Iterable<T>,
  options: GridOptions<T, By, F> & FillOptions & { slide: Duration },
): Windows<T, By, BoundIn<F>> {
  const readers = { ...GRID, slide: readFixed, fill: readFill };
  const { slide, size, offset = 0, ...rest } = readOptions('options', options, readers);
  return onGrid(rows, rest, options, ({ Grid }) =>
    Grid.hop(required('slide', slide), required('size', size), offset),
  );
}

/**
 * Windows that share a start and grow by `step`, until they reach `size` and start again.
 * @example
 * const sofar = cumulate([{ at: 0 }, { at: 1500 }], { time: 'at', step: '1s', size: '3s' });
 * sofar.map(window => window.rows.length); // [1, 2, 2]
 */
export function cumulate<T, By extends KeyBy<T> = KeyBy<T>, F extends TimestampForm = 'date'>(
  rows: Iterable<T>,
  options: GridOptions<T, By, F> & { step: Duration },
): Windows<T, By, BoundIn<F>> {
  const readers = { ...GRID, step: readFixed };
  const { step, size, offset = 0, ...rest } = readOptions('options', options, readers);
  return onGrid(rows, rest, options, ({ Grid }) =>
    Grid.cumulate(required('step', step), required('size', size), offset),
  );
}

type Common = Read<typeof KEYED> & { fill?: Fill | undefined };

function onGrid(
  given: unknown,
  read: Common,
  options: unknown,
  makeGrid: (wasm: Glue) => Grid,
): never[] {
  const { time, key, epochUnit, timestamps = 'date' } = read;
  const fill = read.fill?.(epochUnit);
  const rows = readRows(given, { time: required('time', time), key, epochUnit }, options);
  const { times, keys, keyValues } = rows;
  const gathering = new Gathering(rows);
  onScratch((wasm, engine) => {
    const grid = makeGrid(wasm);
    try {
      gathering.add(engine.call(() => grid.assign(times, keys, MOST_WINDOWS)));
      if (!fill || !keyValues.length) return;
      const { from = extreme(times, -1), to = extreme(times, 1) } = fill;
      if (Number.isNaN(from + to)) return;
      const most = MOST_WINDOWS / keyValues.length;
      gathering.fill(engine.call(() => grid.between(from, to, fill.to === undefined, most)));
    } finally {
      engine.free(grid);
    }
  });
  return gathering.finish(bound => presentTime(timestamps, bound)) as never[];
}

/** The latest time, or with a `sign` of -1 the earliest. NaN if there is none. */
function extreme(times: Float64Array, sign: 1 | -1): number {
  return times.reduce(
    (best, time) => (sign * time > sign * best || isNaN(best) ? time : best),
    NaN,
  );
}
