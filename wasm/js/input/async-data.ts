// Detects the form of data that may have to be waited for, and creates the source that reads it.
import type { Engine } from '../engine.js';
import { guardRead, readError } from '../create-error.js';
import { asBytes, CHUNK_LENGTH } from './bytes.js';
import { toWasmInput, type WasmInput } from './data.js';
import { isGzip } from './gzip.js';
import { GzipSource, unpackedIfGzip, type PackedFile } from './gzip-sources.js';
import { isReadline, joinedLines, readingOfLines } from './lines.js';
import { RowStreamSource } from './row-stream.js';
import {
  asChunk,
  BlobSource,
  isBlob,
  openStream,
  readSlice,
  StreamSource,
  type Stream,
} from './streams.js';
import { contentOf, isMarkedText } from './text.js';

interface Call {
  engine: Engine;
  settings: { rejectBadRows: boolean; signal?: AbortSignal | undefined };
  /** Receives each stream that is opened, which the caller must cancel. */
  streams: Stream[];
}

export async function toAsyncInput(call: Call, input: string, data: unknown): Promise<WasmInput> {
  const { engine, settings, streams } = call;
  const { source, ...reading } = contentOf(data);
  const bytes = guardRead(input, () => asBytes(source));
  if (bytes && isGzip(bytes)) {
    const file = inSlices(bytes.length, async (start, end) => bytes.subarray(start, end));
    return new GzipSource(engine, input, file, reading);
  }
  if (isBlob(source)) {
    const start = await readSlice(source, 0, 2).catch(cause => {
      throw readError(input, cause, 'data', input);
    });
    const file = inSlices(source.size, (start, end) => readSlice(source, start, end));
    return isGzip(start)
      ? new GzipSource(engine, input, file, reading)
      : new BlobSource(engine, input, source, reading);
  }
  const opened = guardRead(input, () => openStream(source));
  if (!opened) return toWasmInput(engine, input, data, settings);
  streams.push(opened);
  const hasLines = isReadline(source);
  const stream = hasLines ? joinedLines(opened) : opened;
  // The first item shows whether it has a file's content or rows.
  const first = await nextOf(stream, input, settings.signal);
  const waiting = [first];
  const whole = { ...stream, next: async () => waiting.pop() ?? stream.next() };
  if (hasLines) {
    return new StreamSource(engine, input, whole, readingOfLines(reading, `${first.value}`));
  }
  if (!isMarkedText(data) && !first.done && asChunk(first.value) === undefined) {
    return new RowStreamSource(engine, input, settings.rejectBadRows, whole);
  }
  const unpacked = unpackedIfGzip(whole);
  streams.push(unpacked);
  return new StreamSource(engine, input, unpacked, reading);
}

function inSlices(
  size: number,
  slice: (start: number, end: number) => Promise<Uint8Array>,
): PackedFile {
  const open = (): Stream => {
    let start = 0;
    const next = async () =>
      start < size ? { value: await slice(start, (start += CHUNK_LENGTH)) } : { done: true };
    return { next, cancel() {} };
  };
  return { size, open };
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
