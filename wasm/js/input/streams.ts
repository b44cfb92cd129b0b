// Content that must be waited for: Blobs, which can be read twice, and streams, which can't.
import type { Engine } from '../engine.js';
import { describe, fault, isObject, tagOf } from '../faults.js';
import { asBytes, ByteSource, CHUNK_LENGTH, type Chunk } from './bytes.js';
import { Flow } from './source.js';

/** A stream that has been quiet for this long has paused, and what has come settles its types. */
const PAUSE_MS = 200;
/** A feed that trickles never pauses, so its types are settled once it has been waited for this long. */
const FEED_PATIENCE_MS = 1000;

/** Asks for one chunk at a time, and holds it until wasm reads it. */
abstract class WaitingSource extends ByteSource {
  #arrived: (() => Chunk | Flow) | undefined;
  #isAsking = false;
  #wake: (() => void) | undefined;
  #isPaused = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #askedAt = 0;
  /** How much longer it may be waited for in all, before every wait is a pause. */
  protected patience = Infinity;

  protected abstract fetch(): Promise<Chunk | Flow.End>;

  protected next(): Chunk | Flow {
    const next = this.#arrived?.() ?? (this.#isPaused ? Flow.Paused : Flow.Waiting);
    if (typeof next !== 'number') this.#arrived = undefined;
    return next;
  }

  override async wait(): Promise<void> {
    if (this.#arrived) return;
    if (!this.#isAsking) this.#ask();
    await new Promise<void>(resolve => (this.#wake = resolve));
  }

  #ask(): void {
    this.#isAsking = true;
    this.#askedAt = performance.now();
    if (!this.canRewind && this.position > 0) {
      this.#timer = setTimeout(() => this.#pause(), Math.min(PAUSE_MS, this.patience));
    }
    this.fetch().then(
      next => this.#arrive(() => next),
      error => this.#arrive(() => this.fail(error)),
    );
  }

  #arrive(next: () => Chunk | Flow): void {
    [this.#arrived, this.#isAsking, this.#isPaused] = [next, false, false];
    clearTimeout(this.#timer);
    if (this.position > 0)
      this.patience = Math.max(0, this.patience - (performance.now() - this.#askedAt));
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
    clearTimeout(this.#timer);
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

  constructor(engine: Engine, input: string, blob: Blob, encoding: string | undefined) {
    super(engine, input, encoding);
    this.#blob = blob;
    this.size = blob.size;
  }

  protected async fetch(): Promise<Chunk | Flow.End> {
    if (this.position >= this.#blob.size) return Flow.End;
    const slice = this.#blob.slice(this.position, this.position + CHUNK_LENGTH);
    return new Uint8Array(await contentOf(slice));
  }
}

export interface Stream {
  next(): Promise<{ done?: boolean; value?: unknown }>;
  cancel(): void;
}

const ignore = () => {};

const isResponse = (value: Record<PropertyKey, unknown>) =>
  typeof value.arrayBuffer === 'function' && 'body' in value;

export const isStream = (value: unknown) =>
  isObject(value) &&
  (isResponse(value) || typeof value.getReader === 'function' || Symbol.asyncIterator in value);

/** Starts reading a ReadableStream, a Response or an async iterable. Undefined for anything else. */
export function openStream(value: unknown): Stream | undefined {
  if (!isObject(value)) return undefined;
  if (isResponse(value)) {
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

  constructor(engine: Engine, input: string, stream: Stream, encoding: string | undefined) {
    super(engine, input, encoding);
    this.#stream = stream;
  }

  /** Says that its rows are wanted as they come, and not at its end. */
  follow(): void {
    this.patience = FEED_PATIENCE_MS;
  }

  protected async fetch(): Promise<Chunk | Flow.End> {
    const { done, value } = await this.#stream.next();
    if (done) return Flow.End;
    const chunk = asChunk(value);
    if (chunk === undefined) {
      const { input } = this;
      throw fault(
        'data',
        `The stream ${input} gave ${describe(value)} where text or bytes were expected.`,
        {
          input,
        },
      );
    }
    return chunk;
  }

  override close(): void {
    super.close();
    this.#stream.cancel();
  }
}
