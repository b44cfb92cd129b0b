// Runs a query in steps. Between them it awaits sources, yields to the event loop and reports progress.
import { ReplayStatus } from '../generated/enums.js';
import type { Engine } from './engine.js';
import { ByteSource } from './input/bytes.js';
import type { WasmInput } from './input/data.js';
import { Source, waitForAny } from './input/source.js';
import type { Settings } from './options.js';
import type { RawReport } from './output/report.js';
import type { RawTable } from './output/values.js';
import { pack } from './packed-strings.js';
import type { Progress } from './types.js';

const RECORDS_PER_STEP = 4096;
/** How long to run before yielding: half a frame. */
export const TURN_MS = 8;

/** Lets timers, input and painting run. A timeout would take 4 ms, or a second in a hidden tab. */
export function yieldToEventLoop(): Promise<unknown> {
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
  let [bytes, consumed, total] = [0, 0, 0];
  for (const source of sources) {
    if (source instanceof ByteSource) bytes += source.furthest;
    consumed += source.consumed;
    total += (source.size ?? NaN) * (declared.includes(source.input.toLowerCase()) ? 1 : 2);
  }
  return {
    bytes,
    fraction: Number.isNaN(total) ? undefined : Math.min(1, consumed / (total || 1)),
  };
}

export interface Job {
  engine: Engine;
  script: string;
  inputs: [name: string, wasmInput: WasmInput][];
  settings: Settings;
  allOutputs: boolean;
  /** Receives result rows as they become final. The table returned at the end then omits them. */
  takeRows?: ((rows: RawTable) => Promise<void>) | undefined;
}

export async function replay(job: Job): Promise<[RawReport, ...RawTable[]]> {
  const { engine, script, inputs, settings, allOutputs, takeRows } = job;
  const { signal, onProgress } = settings;
  const [names, wasmInputs] = [
    pack(inputs.map(([name]) => name)),
    inputs.map(([, wasmInput]) => wasmInput),
  ];
  const sources = wasmInputs.filter(wasmInput => wasmInput instanceof Source);
  const declared = engine.call(wasm => wasm.inputNames(script, true)).map(n => n.toLowerCase());
  const query = engine.call(
    wasm => new wasm.Query(script, names, wasmInputs, settings, allOutputs),
  );
  const closeSources = () => sources.forEach(source => source.close());
  signal?.addEventListener('abort', closeSources);
  try {
    for (let turnStart = performance.now(); ;) {
      if (signal?.aborted) throw signal.reason;
      const state = engine.call(() => query.advance(RECORDS_PER_STEP));
      if (state === ReplayStatus.Done) break;
      const rows: RawTable | undefined = takeRows && engine.call(() => query.drain());
      if (rows) await takeRows!(rows);
      if (state === ReplayStatus.Waiting) await waitForAny(sources);
      if (performance.now() - turnStart < TURN_MS) continue;
      onProgress?.(progressOf(sources, declared));
      await yieldToEventLoop();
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
