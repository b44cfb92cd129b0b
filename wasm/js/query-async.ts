// `queryAsync`: `query` for data that is large or must be waited for.
import { scratchEngines, type Engine } from './engine.js';
import { attempt, expectText, readingFailed } from './faults.js';
import { entriesOfInputs, feedOf, type Feed } from './input/data.js';
import { RowStreamSource } from './input/row-stream.js';
import {
  asChunk,
  BlobSource,
  isBlob,
  openStream,
  StreamSource,
  type Stream,
} from './input/streams.js';
import { ASYNC_OPTIONS, readOptions, toSettings, type Settings } from './options.js';
import { toReport } from './output/report.js';
import { ResultTable } from './output/table.js';
import { replay } from './replay.js';
import type { Inputs, QueryAsyncOptions, Row, Table } from './types.js';

/**
 * The same as `query`, also for a Blob, a File, a Response, a ReadableStream or an async iterable.
 * It reads in pieces and gives way to the page between them, so a file need not fit in memory.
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
  expectText('The script', script);
  const settings = toSettings(readOptions('options', options, ASYNC_OPTIONS));
  const engine = scratchEngines.take();
  const streams: Stream[] = [];
  const start = async ([input, data]: [string, unknown]): Promise<[string, Feed]> => {
    if (isBlob(data)) return [input, new BlobSource(engine, input, data)];
    const stream = attempt(input, () => openStream(data));
    if (!stream) return [input, feedOf(engine, input, data, settings)];
    streams.push(stream);
    return [input, await streamFeed(engine, input, stream, settings)];
  };
  try {
    // All at once, because a Node stream that fails while nobody reads it ends the process.
    const feeds = await Promise.all(entriesOfInputs(inputs).map(start));
    const job = { engine, script, inputs: feeds, settings, allOutputs: false };
    const [report, table] = await replay(job);
    return new ResultTable<R>(table!, settings.timestamps, toReport(report, settings.timestamps));
  } finally {
    for (const stream of streams) stream.cancel();
    scratchEngines.tidy();
  }
}

/** Its first chunk shows whether it has a file's content or rows. */
async function streamFeed(engine: Engine, input: string, stream: Stream, settings: Settings) {
  const first = await nextOf(stream, input, settings.signal);
  const waiting = [first];
  const whole = { ...stream, next: async () => waiting.pop() ?? stream.next() };
  return first.done || asChunk(first.value) !== undefined
    ? new StreamSource(engine, input, whole)
    : new RowStreamSource(engine, input, settings.rejectBadRows, whole);
}

function nextOf(stream: Stream, input: string, signal?: AbortSignal): ReturnType<Stream['next']> {
  return new Promise((resolve, reject) => {
    const abort = () => {
      stream.cancel();
      reject(signal?.reason);
    };
    const fail = (cause: unknown) => reject(readingFailed(input, cause, 'data', input));
    if (signal?.aborted) return abort();
    signal?.addEventListener('abort', abort);
    stream
      .next()
      .then(resolve, fail)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
}
