// `open`: starts a pipeline, and wraps it in the public `Pipeline` interface.
import { Verb } from '../../generated/enums.js';
import { liveEngines } from '../engine.js';
import { expectString } from '../create-error.js';
import { toWasmInputs } from '../input/data.js';
import { readOptions } from '../option-readers.js';
import { OPEN_OPTIONS, toSettings } from '../options.js';
import { intervalWarnings, readTime } from '../time.js';
import type { Inputs, Row, Table } from '../types.js';
import { Connection } from './connection.js';
import { RunningPipeline } from './running-pipeline.js';
import type { OpenOptions, Pipeline } from './types.js';
import { WallClock } from './wall-clock.js';

/**
 * Starts a live pipeline. `inputs` are its first rows.
 * @example
 * const live = open(`CREATE TABLE quotes (symbol VARCHAR, price DOUBLE);
 *   SELECT symbol, MAX(price) AS high FROM quotes GROUP BY symbol`);
 * live.subscribe(step => console.log(step.changes));
 * live.insert('quotes', { symbol: 'A', price: 2 });
 * live.insert('quotes', { symbol: 'A', price: 3 }).changes[0]?.op; // 'update'
 * live.close();
 */
export function open<R = Row>(script: string, inputs?: Inputs, options?: OpenOptions): Pipeline<R> {
  expectString('The script', script);
  const read = readOptions('options', options, OPEN_OPTIONS);
  const [engine, clock] = [liveEngines.acquire(), new WallClock()];
  const settings = toSettings(engine, read);
  const wasmInputs = toWasmInputs(engine, inputs, settings);
  const live = engine.call(wasm =>
    wasm.LivePipeline.open(script, ...wasmInputs, settings, clock.now()),
  );
  const connection = new Connection(engine, live, settings, clock);
  const pipeline = toPublicPipeline(new RunningPipeline(connection, settings.timestamps), clock);
  pipeline.initial.warnings.push(...intervalWarnings(options));
  return pipeline as Pipeline<R>;
}

/** Where `Symbol.dispose` is missing, compilers turn `using` into a call of this one. */
const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for('Symbol.dispose') as never);

/** Closures rather than methods, so that each works when it is passed around without `this`. */
function toPublicPipeline(running: RunningPipeline, clock: WallClock): Pipeline {
  return {
    initial: running.change(live => live.initial()),
    insert: (input, data) => running.write(input, Verb.Insert, data),
    update: (input, data) => running.write(input, Verb.Update, data),
    upsert: (input, data) => running.write(input, Verb.Upsert, data),
    delete: (input, data) => running.write(input, Verb.Delete, data),
    apply: (input, data) => running.write(input, Verb.Apply, data),
    advanceClock: time => running.change(live => live.advanceClock(readTime('The time', time))),
    advanceWatermark: (input, time) =>
      running.change(
        live => live.advanceWatermark(live.input(input), readTime('The time', time), clock.now()),
        expectString("The input's name", input),
      ),
    end: () => running.change(live => live.end(clock.now())),
    read: <T>(name?: string) => running.read(name) as Table<T>,
    subscribe: listener => running.subscribe(listener),
    stats: () => running.stats(),
    close: () => running.close(),
    [DISPOSE]: () => running.close(),
  };
}
