// `session`: windows that last while rows keep coming.
import { withOneShotEngine } from '../engine.js';
import { readOptions } from '../option-readers.js';
import { presentTime } from '../output/values.js';
import type { Duration, TimestampForm } from '../types.js';
import { WindowCollector } from './collector.js';
import { KEYED, readFixed, required } from './options.js';
import { readRows } from './rows.js';
import type { BoundIn, KeyBy, KeyedOptions, Windows } from './types.js';

/** @internal */
export const SESSION_OPTIONS = { ...KEYED, gap: readFixed, maxDuration: readFixed };

/**
 * A key's rows that are less than `gap` apart share a session, which runs from its first row to
 * `gap` after its last. A row that is `maxDuration` or more after the first starts a new one.
 * The rows may come in any order.
 * @example
 * const clicks = ['10:00', '10:15', '11:00'].map(time => ({ user: 'ann', at: `2026-03-04 ${time}` }));
 * const visits = session(clicks, { time: 'at', key: 'user', gap: '20 minutes' });
 * visits.map(visit => [visit.key, visit.rows.length]); // [['ann', 2], ['ann', 1]]
 */
export function session<T, const By extends KeyBy<T> = KeyBy<T>, F extends TimestampForm = 'date'>(
  rows: Iterable<T>,
  options: KeyedOptions<T, By, F> & { gap: Duration; maxDuration?: Duration | undefined },
): Windows<T, By, BoundIn<F>> {
  const {
    time,
    key,
    gap,
    maxDuration,
    epochUnit,
    order,
    timestamps = 'date',
  } = readOptions('options', options, SESSION_OPTIONS);
  const all = readRows(rows, { time: required('time', time), key, epochUnit }, options);
  const assignments = withOneShotEngine(wasm =>
    wasm.sessions(all.times, all.keys, required('gap', gap), maxDuration),
  );
  const collector = new WindowCollector(all).add(assignments);
  return collector.finish(bound => presentTime(timestamps, bound), order);
}
