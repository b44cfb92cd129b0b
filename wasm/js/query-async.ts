// `queryAsync`: `query` for data that is large or must be waited for.
import { oneShotEngines } from './engine.js';
import { expectString } from './create-error.js';
import { toAsyncInput } from './input/async-data.js';
import { entriesOfInputs, type WasmInput } from './input/data.js';
import type { Stream } from './input/streams.js';
import { readOptions } from './option-readers.js';
import { ASYNC_OPTIONS, toSettings } from './options.js';
import { toResult, wantsAllOutputs } from './output/results.js';
import { replay } from './replay.js';
import type {
  OutputName,
  OutputRow,
  ScriptTypes,
  TypedAsyncInputs,
  TypedScript,
  TypedTables,
  UntypedScript,
} from './script-types.js';
import type { Inputs, QueryAsyncOptions, Row, Table } from './types.js';

/** With a type for the script, every output by its name. */
export function queryAsync<S extends ScriptTypes = never>(
  script: TypedScript<S>,
  inputs: TypedAsyncInputs<S>,
  options: Omit<QueryAsyncOptions, 'output'> & { allOutputs: true },
): Promise<TypedTables<S>>;
/** With a type for the script, its last output, or the one that `Name` and `output` both name. */
export function queryAsync<
  S extends ScriptTypes = never,
  Name extends OutputName<S> | S['lastOutput'] = S['lastOutput'],
>(
  script: TypedScript<S>,
  inputs?: TypedAsyncInputs<S>,
  options?: QueryAsyncOptions & { output?: Name },
): Promise<Table<OutputRow<S, Name>>>;
/** Every output by its name, from one run. */
export function queryAsync<R = Row>(
  script: UntypedScript<R>,
  inputs: Inputs | undefined,
  options: Omit<QueryAsyncOptions, 'output'> & { allOutputs: true },
): Promise<Record<string, Table<R>>>;
/**
 * The same as `query`, also for a Blob, a File, a Response, a ReadableStream or an async iterable.
 * It reads in chunks and yields to the page between them, so a file need not fit in memory.
 * It unpacks gzip.
 * @example
 * const sales = new Blob(['shop,total\nA,1.5\nA,2.5\n']);
 * const table = await queryAsync('SELECT SUM(total) AS total FROM sales', { sales });
 * table.rows; // [{ total: 4 }]
 */
export function queryAsync<R = Row>(
  script: UntypedScript<R>,
  inputs?: Inputs,
  options?: QueryAsyncOptions,
): Promise<Table<R>>;
export async function queryAsync(
  script: string,
  inputs?: unknown,
  options?: unknown,
): Promise<unknown> {
  expectString('The script', script);
  const read = readOptions('options', options, ASYNC_OPTIONS);
  const engine = oneShotEngines.acquire();
  const settings = toSettings(engine, read);
  const allOutputs = wantsAllOutputs(settings);
  const streams: Stream[] = [];
  const start = async ([input, data]: [string, unknown]): Promise<[string, WasmInput]> => [
    input,
    await toAsyncInput({ engine, settings, streams }, input, data),
  ];
  let wasmInputs: [string, WasmInput][] = [];
  try {
    // Start them all at once, because a Node stream that fails while nobody reads it ends the process.
    wasmInputs = await Promise.all(entriesOfInputs(inputs).map(start));
    const job = { engine, script, inputs: wasmInputs, settings, allOutputs };
    return toResult(await replay(job), settings);
  } finally {
    for (const stream of streams) stream.cancel();
    for (const [, source] of wasmInputs) if (typeof source !== 'string') source.close();
    oneShotEngines.releaseIfRetired();
  }
}
