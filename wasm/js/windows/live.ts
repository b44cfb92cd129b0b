// `liveWindows`: its options, which are those of the function of the kind's name.
import type { LiveAssigner } from '../../generated/engine.js';
import { liveEngines } from '../engine.js';
import { accepting, oneOf, readOptions } from '../option-readers.js';
import { presentTime } from '../output/values.js';
import { readDuration, readTime } from '../time.js';
import type { Duration, TimestampForm } from '../types.js';
import { createAssigner, GRID_OPTIONS } from './grid.js';
import { batching, JUMPING_OPTIONS } from './jumping.js';
import { LiveFill } from './live-fill.js';
import { OpenWindows } from './open-windows.js';
import { required } from './options.js';
import { RowReader } from './rows.js';
import { SESSION_OPTIONS } from './session.js';
import type {
  BoundIn,
  KeyBy,
  FillOptions,
  Given,
  GridOptions,
  KeyedOptions,
  LiveKey,
  LiveOptions,
  LiveWindows,
  PerOptions,
  TimeOptions,
} from './types.js';

const KINDS = { ...GRID_OPTIONS, session: SESSION_OPTIONS, jumping: JUMPING_OPTIONS };

const LIVE_OPTIONS = {
  lateness: (name: string, value: unknown) =>
    value === Infinity ? value : readDuration(name, value),
  order: accepting<'time'>("'time', as live windows always are", value => value === 'time'),
};

/** Every kind's readers. Each kind is given only its own. */
type Readers = typeof KINDS.hop &
  typeof KINDS.cumulate &
  typeof KINDS.session &
  typeof KINDS.jumping &
  typeof LIVE_OPTIONS;

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- An interface is no record of `unknown`.
type AnyRow = Record<string, any>;

/**
 * Windows over your own objects as they come, without SQL. It takes the options of the function
 * that `kind` names. A window closes once the latest time, less `lateness`, reaches its end.
 * @example
 * const visits = liveWindows<{ user: string; at: number }>('session', { time: 'at', key: 'user', gap: '10s' });
 * visits.push([{ user: 'ann', at: 0 }]).closed; // []
 * visits.push([{ user: 'bob', at: 10_000 }]).closed.map(visit => visit.key); // ['ann']
 * visits.end().closed.map(visit => visit.key); // ['bob']
 */
export function liveWindows<
  T = AnyRow,
  const By extends KeyBy<T> = KeyBy<T>,
  F extends TimestampForm = 'date',
>(
  kind: 'tumble',
  options: LiveOptions<T> & GridOptions<Given<T>, By, F> & FillOptions,
): LiveWindows<T, LiveKey<T, By>, BoundIn<F>>;
export function liveWindows<
  T = AnyRow,
  const By extends KeyBy<T> = KeyBy<T>,
  F extends TimestampForm = 'date',
>(
  kind: 'hop',
  options: LiveOptions<T> & GridOptions<Given<T>, By, F> & FillOptions & { slide: Duration },
): LiveWindows<T, LiveKey<T, By>, BoundIn<F>>;
export function liveWindows<
  T = AnyRow,
  const By extends KeyBy<T> = KeyBy<T>,
  F extends TimestampForm = 'date',
>(
  kind: 'cumulate',
  options: LiveOptions<T> & GridOptions<Given<T>, By, F> & { step: Duration },
): LiveWindows<T, LiveKey<T, By>, BoundIn<F>>;
export function liveWindows<
  T = AnyRow,
  const By extends KeyBy<T> = KeyBy<T>,
  F extends TimestampForm = 'date',
>(
  kind: 'session',
  options: LiveOptions<T> &
    KeyedOptions<Given<T>, By, F> & { gap: Duration; maxDuration?: Duration | undefined },
): LiveWindows<T, LiveKey<T, By>, BoundIn<F>>;
/** A batch of so many `rows` closes with its last. `start` and `end` count all the rows pushed. */
export function liveWindows<T = AnyRow, const By extends KeyBy<T> = KeyBy<T>>(
  kind: 'jumping',
  options: LiveOptions<T> &
    PerOptions<By> &
    Partial<TimeOptions<Given<T>, never>> & { rows: number },
): LiveWindows<T, LiveKey<T, By>, number>;
export function liveWindows<
  T = AnyRow,
  const By extends KeyBy<T> = KeyBy<T>,
  F extends TimestampForm = 'date',
>(
  kind: 'jumping',
  options: LiveOptions<T> &
    PerOptions<By> &
    TimeOptions<Given<T>, F> & { every: Duration; offset?: Duration | undefined },
): LiveWindows<T, LiveKey<T, By>, BoundIn<F>>;
export function liveWindows(
  given: unknown,
  options: unknown,
): LiveWindows<unknown, unknown, unknown> {
  const kind = oneOf(...(Object.keys(KINDS) as (keyof typeof KINDS)[]))('The kind', given);
  const read = readOptions('options', options, { ...KINDS[kind], ...LIVE_OPTIONS } as Readers);
  const { lateness, epochUnit, timestamps = 'date' } = read;
  const isCounted = kind === 'jumping' && batching(read).count !== undefined;
  const needsTime = !isCounted || (lateness ?? read.order) !== undefined;
  const time = needsTime ? required('time', read.time) : read.time;
  const reader = new RowReader({ time, key: read.key ?? read.per, epochUnit }, options);
  const range = read.fill?.(epochUnit);

  const engine = liveEngines.acquire();
  let fill: LiveFill | undefined;
  const assigner = engine.call((wasm): LiveAssigner => {
    const { LiveAssigner } = wasm;
    if (kind === 'session') {
      return LiveAssigner.sessions(required('gap', read.gap), read.maxDuration, lateness ?? 0);
    }
    if (kind === 'jumping') {
      // A row that is out of order joins the batch that is filling, unless a lateness is given.
      return isCounted
        ? LiveAssigner.batchesOfRows(read.rows!, lateness ?? Infinity)
        : LiveAssigner.batchesOfTime(read.every!, read.offset ?? 0, lateness ?? Infinity);
    }
    const grid = createAssigner(wasm, kind, read);
    const assigner = LiveAssigner.grid(grid, lateness ?? 0);
    if (range) fill = new LiveFill(grid, range);
    else grid.free();
    return assigner;
  });
  const present = isCounted ? Number : (bound: number) => presentTime(timestamps, bound);
  const needsSort = kind === 'jumping' && time !== undefined;
  const windows = new OpenWindows({ engine, assigner, reader, fill, present, needsSort });
  return {
    push: rows => windows.push(rows),
    advance: time => windows.advance(readTime('The time', time, epochUnit)),
    end: () => windows.advance(Infinity),
    current: () => windows.current(),
  };
}
