// `queryAsync`: `query` for data that is large or must be waited for.
import { oneShotEngines } from './engine.js';
import { guardRead, expectString, readError } from './create-error.js';
import { entriesOfInputs, toWasmInput, type WasmInput } from './input/data.js';
import { RowStreamSource } from './input/row-stream.js';
import {
  asChunk,
  BlobSource,
  isBlob,
  openStream,
  StreamSource,
  type Stream,
} from './input/streams.js';
import { contentOf, isMarkedText } from './input/text.js';
import { readOptions } from './option-readers.js';
import { ASYNC_OPTIONS, toSettings } from './options.js';
import { toReport } from './output/report.js';
import { ResultTable } from './output/table.js';
import { replay } from './replay.js';
import type { Inputs, QueryAsyncOptions, Row, Table } from './types.js';

/**
 * The same as `query`, also for a Blob, a File, a Response, a ReadableStream or an async iterable.
 * It reads in chunks and yields to the page between them, so a file need not fit in memory.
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
  const start = async ([input, data]: [string, unknown]): Promise<[string, WasmInput]> => {
    const { source, encoding } = contentOf(data);
    if (isBlob(source)) return [input, new BlobSource(engine, input, source, encoding)];
    const stream = guardRead(input, () => openStream(source));
    if (!stream) return [input, toWasmInput(engine, input, data, settings)];
    streams.push(stream);
    // The first item shows whether it has a file's content or rows.
    const first = await nextOf(stream, input, settings.signal);
    const waiting = [first];
    const whole = { ...stream, next: async () => waiting.pop() ?? stream.next() };
    return isMarkedText(data) || first.done || asChunk(first.value) !== undefined
      ? [input, new StreamSource(engine, input, whole, encoding)]
      : [input, new RowStreamSource(engine, input, settings.rejectBadRows, whole)];
  };
  try {
    // Start them all at once, because a Node stream that fails while nobody reads it ends the process.
    const wasmInputs = await Promise.all(entriesOfInputs(inputs).map(start));
    const job = { engine, script, inputs: wasmInputs, settings, allOutputs: false };
    const [report, table] = await replay(job);
    return new ResultTable<R>(table!, settings.timestamps, toReport(report, settings.timestamps));
  } finally {
    for (const stream of streams) stream.cancel();
    oneShotEngines.releaseIfRetired();
  }
}

function nextOf(stream: Stream, input: string, signal?: AbortSignal): ReturnType<Stream['next']> {
  return new Promise((resolve, reject) => {
    const abort = () => {
      stream.cancel();
      reject(signal?.reason);
    };
    const fail = (cause: unknown) => reject(readError(input, cause, 'data', input));
    if (signal?.aborted) return abort();
    signal?.addEventListener('abort', abort);
    stream
      .next()
      .then(resolve, fail)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
}
