// `queryAsync`: `query` for data that is large or must be waited for.
import { oneShotEngines } from './engine.js';
import { expectString } from './create-error.js';
import { toAsyncInput } from './input/async-data.js';
import { entriesOfInputs, type WasmInput } from './input/data.js';
import type { Stream } from './input/streams.js';
import { readOptions } from './option-readers.js';
import { ASYNC_OPTIONS, toSettings } from './options.js';
import { toReport } from './output/report.js';
import { ResultTable } from './output/table.js';
import { replay } from './replay.js';
import type { Inputs, QueryAsyncOptions, Row, Table } from './types.js';

/**
 * The same as `query`, also for a Blob, a File, a Response, a ReadableStream or an async iterable.
 * It reads in chunks and yields to the page between them, so a file need not fit in memory.
 * It unpacks gzip.
 * @example
 * const sales = new Blob(['shop,total\nA,1.5\nA,2.5\n']);
 * const table = await queryAsync('SELECT SUM(total) AS total FROM sales', { sales });
 * table.rows; // [{ total: 4 }]
 */
export async function queryAsync<R = Row>(
  script: string,
  inputs?: Inputs,
  options?: QueryAsyncOptions,
): Promise<Table<R>> {
  expectString('The script', script);
  const read = readOptions('options', options, ASYNC_OPTIONS);
  const engine = oneShotEngines.acquire();
  const settings = toSettings(engine, read);
  const streams: Stream[] = [];
  const start = async ([input, data]: [string, unknown]): Promise<[string, WasmInput]> => [
    input,
    await toAsyncInput({ engine, settings, streams }, input, data),
  ];
  let wasmInputs: [string, WasmInput][] = [];
  try {
    // Start them all at once, because a Node stream that fails while nobody reads it ends the process.
    wasmInputs = await Promise.all(entriesOfInputs(inputs).map(start));
    const job = { engine, script, inputs: wasmInputs, settings, allOutputs: false };
    const [report, table] = await replay(job);
    return new ResultTable<R>(table!, settings.timestamps, toReport(report, settings.timestamps));
  } finally {
    for (const stream of streams) stream.cancel();
    for (const [, source] of wasmInputs) if (typeof source !== 'string') source.close();
    oneShotEngines.releaseIfRetired();
  }
}
