// Runs a query a piece at a time: waits for its sources, gives way to the page, reports progress.
import type { Engine } from './engine.js';
import { ByteSource } from './input/bytes.js';
import type { Feed } from './input/data.js';
import { Source, waitForAny } from './input/source.js';
import type { Settings } from './options.js';
import type { RawReport } from './output/report.js';
import type { RawTable } from './output/table.js';
import { pack } from './texts.js';
import type { Progress } from './types.js';

/** What `advance` answers. */
export const enum Advance {
  Working,
  Waiting,
  Done,
}

const RECORDS_A_STEP = 4096;
/** Half a frame. */
const TURN_MS = 8;

/** Lets timers, input and painting run. A timeout would take 4 ms, or a second in a hidden tab. */
function giveWay(): Promise<unknown> {
  return new Promise(resolve => {
    // Through `globalThis`, so that no bundler adds a polyfill.
    if (typeof globalThis.setImmediate === 'function') return void globalThis.setImmediate(resolve);
    if (typeof MessageChannel !== 'function') return void setTimeout(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** Undeclared data is read twice, first for its types. */
function progressOf(sources: Source[], declared: string[]): Progress {
  let [bytes, taken, total] = [0, 0, 0];
  for (const source of sources) {
    if (source instanceof ByteSource) bytes += source.furthest;
    taken += source.taken;
    total += (source.size ?? NaN) * (declared.includes(source.input.toLowerCase()) ? 1 : 2);
  }
  return { bytes, fraction: Number.isNaN(total) ? undefined : Math.min(1, taken / (total || 1)) };
}

export interface Job {
  engine: Engine;
  script: string;
  inputs: [name: string, feed: Feed][];
  settings: Settings;
  allOutputs: boolean;
  /** Takes the result's first rows as they become known, which the table at the end then lacks. */
  takeRows?: ((rows: RawTable) => Promise<void>) | undefined;
}

export async function replay(job: Job): Promise<[RawReport, ...RawTable[]]> {
  const { engine, script, inputs, settings, allOutputs, takeRows } = job;
  const { signal, onProgress } = settings;
  const [names, feeds] = [pack(inputs.map(([name]) => name)), inputs.map(([, feed]) => feed)];
  const sources = feeds.filter(feed => feed instanceof Source);
  const declared = engine.call(wasm => wasm.inputNames(script, true)).map(n => n.toLowerCase());
  const query = engine.call(wasm => new wasm.Query(script, names, feeds, settings, allOutputs));
  const closeSources = () => sources.forEach(source => source.close());
  signal?.addEventListener('abort', closeSources);
  try {
    for (let turnStart = performance.now(); ;) {
      if (signal?.aborted) throw signal.reason;
      const state = engine.call(() => query.advance(RECORDS_A_STEP));
      if (state === Advance.Done) break;
      const rows: RawTable | undefined = takeRows && engine.call(() => query.drain());
      if (rows) await takeRows!(rows);
      if (state === Advance.Waiting) await waitForAny(sources);
      if (performance.now() - turnStart < TURN_MS) continue;
      onProgress?.(progressOf(sources, declared));
      await giveWay();
      turnStart = performance.now();
    }
  } catch (error) {
    engine.free(query);
    throw error;
  } finally {
    signal?.removeEventListener('abort', closeSources);
  }
  const answer = engine.call(() => (allOutputs ? query.finishAll() : query.finish()));
  onProgress?.({ ...progressOf(sources, declared), fraction: 1 });
  if (signal?.aborted) throw signal.reason;
  return answer as [RawReport, ...RawTable[]];
}
