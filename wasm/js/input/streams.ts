// Content that must be waited for: Blobs, which can be read twice, and streams, which can't.
import type { Engine } from '../engine.js';
import { describe, fault, isObject, tagOf } from '../faults.js';
import { asBytes, ByteSource, type Chunk } from './bytes.js';
import { Flow } from './source.js';

const BLOB_CHUNK_BYTES = 1 << 20;
/** A stream that has been quiet for this long has paused, and what has come settles its types. */
const PAUSE_MS = 200;

/** Asks for one chunk at a time, and holds it until wasm reads it. */
abstract class WaitingSource extends ByteSource {
  #arrived: (() => Chunk | Flow) | undefined;
  #isAsking = false;
  #wake: (() => void) | undefined;
  #isPaused = false;

  protected abstract fetch(): Promise<Chunk | Flow.End>;

  protected next(): Chunk | Flow {
    const next = this.#arrived?.() ?? (this.#isPaused ? Flow.Paused : Flow.Waiting);
    if (typeof next !== 'number') this.#arrived = undefined;
    return next;
  }

  override async wait(): Promise<void> {
    if (this.#arrived) return;
    if (!this.#isAsking) this.#ask();
    const mayPause = !this.canRewind && this.position > 0 && !this.#isPaused;
    const timer = mayPause ? setTimeout(() => this.#pause(), PAUSE_MS) : undefined;
    await new Promise<void>(resolve => (this.#wake = resolve));
    clearTimeout(timer);
  }

  #ask(): void {
    this.#isAsking = true;
    this.fetch().then(
      next => this.#arrive(() => next),
      error => this.#arrive(() => this.fail(error)),
    );
  }

  #arrive(next: () => Chunk | Flow): void {
    [this.#arrived, this.#isAsking, this.#isPaused] = [next, false, false];
    this.#wake?.();
  }

  #pause(): void {
    this.#isPaused = true;
    this.#wake?.();
  }

  override rewind(): void {
    super.rewind();
    this.#arrived = undefined;
  }

  override close(): void {
    this.#wake?.();
  }
}

export const isBlob = (value: unknown): value is Blob => /^(Blob|File)$/.test(tagOf(value));

/** The Blobs of jsdom, which many test suites use, can be read only by a FileReader. */
function contentOf(blob: Blob): Promise<ArrayBuffer> {
  if (typeof blob.arrayBuffer === 'function') return blob.arrayBuffer();
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as ArrayBuffer);
    reader.onerror = () => reject(reader.error);
    reader.readAsArrayBuffer(blob);
  });
}

export class BlobSource extends WaitingSource {
  readonly canRewind = true;
  readonly #blob: Blob;

  constructor(engine: Engine, input: string, blob: Blob) {
    super(engine, input);
    this.#blob = blob;
    this.size = blob.size;
  }

  protected async fetch(): Promise<Chunk | Flow.End> {
    if (this.position >= this.#blob.size) return Flow.End;
    const slice = this.#blob.slice(this.position, this.position + BLOB_CHUNK_BYTES);
    return new Uint8Array(await contentOf(slice));
  }
}

export interface Stream {
  next(): Promise<{ done?: boolean; value?: unknown }>;
  cancel(): void;
}

const ignore = () => {};

/** Starts reading a ReadableStream, a Response or an async iterable. Undefined for anything else. */
export function openStream(value: unknown): Stream | undefined {
  if (!isObject(value)) return undefined;
  if (typeof value.arrayBuffer === 'function' && 'body' in value) {
    // An error page would read as rows too.
    if (value.ok === false) throw new Error(`the response has status ${value.status}`);
    return openStream(value.body ?? new Blob().stream());
  }
  if (typeof value.getReader === 'function') {
    const reader = (value as unknown as ReadableStream).getReader();
    return { next: () => reader.read(), cancel: () => void reader.cancel().catch(ignore) };
  }
  if (!(Symbol.asyncIterator in value)) return undefined;
  const iterator = (value as unknown as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  const cancel = () => {
    // A Node stream's iterator would not return until its next chunk came.
    if (typeof value.destroy === 'function') value.destroy();
    Promise.resolve(iterator.return?.()).catch(ignore);
  };
  return { next: async () => iterator.next(), cancel };
}

export const asChunk = (value: unknown) => (typeof value === 'string' ? value : asBytes(value));

export class StreamSource extends WaitingSource {
  readonly canRewind = false;
  readonly #stream: Stream;
  /** Half of a surrogate pair, whose other half is in the next chunk. */
  #held = '';

  constructor(engine: Engine, input: string, stream: Stream) {
    super(engine, input);
    this.#stream = stream;
  }

  protected async fetch(): Promise<Chunk | Flow.End> {
    const { done, value } = await this.#stream.next();
    if (done) return Flow.End;
    const chunk = asChunk(value);
    if (chunk === undefined) {
      const { input } = this;
      throw fault('data', `The stream ${input} gave text or bytes, then ${describe(value)}.`, {
        input,
      });
    }
    if (typeof chunk !== 'string') return chunk;
    const text = this.#held + chunk;
    this.#held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    return text.slice(0, text.length - this.#held.length);
  }

  override close(): void {
    super.close();
    this.#stream.cancel();
  }
}
