// Sources of asynchronous content: Blobs, which can be read twice, and streams, which can't.
import { SourceStatus } from '../../generated/enums.js';
import type { Engine } from '../engine.js';
import { createError } from '../create-error.js';
import { describe, isObject, tagOf } from '../inspect.js';
import { asBytes, ByteSource, CHUNK_LENGTH, type Chunk } from './bytes.js';
import type { Reading } from './text.js';

/** A stream that has been quiet for this long has paused, and its types are inferred from the data so far. */
const PAUSE_MS = 200;
/** A feed that trickles never pauses, so its types are inferred after this much waiting in total. */
const FOLLOW_WAIT_BUDGET_MS = 1000;

/** Asks for one chunk at a time, and holds it until wasm reads it. */
export abstract class AsyncSource extends ByteSource {
  #arrived: (() => Chunk | SourceStatus) | undefined;
  #isFetching = false;
  #wake: (() => void) | undefined;
  #isPaused = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #fetchStartedAt = 0;
  /** Counts rewinds, since what was asked for before one must not arrive after it. */
  #pass = 0;
  /** The waiting time that is left, after which every wait counts as a pause. */
  protected waitBudget = Infinity;

  protected abstract fetch(): Promise<Chunk | SourceStatus.End>;

  protected next(): Chunk | SourceStatus {
    const next = this.#arrived?.() ?? (this.#isPaused ? SourceStatus.Paused : SourceStatus.Waiting);
    if (typeof next !== 'number') this.#arrived = undefined;
    return next;
  }

  override async wait(): Promise<void> {
    if (this.#arrived) return;
    if (!this.#isFetching) this.#startFetch();
    await new Promise<void>(resolve => (this.#wake = resolve));
  }

  #startFetch(): void {
    this.#isFetching = true;
    this.#fetchStartedAt = performance.now();
    if (!this.canRewind && this.position > 0) {
      this.#timer = setTimeout(() => this.#pause(), Math.min(PAUSE_MS, this.waitBudget));
    }
    const pass = this.#pass;
    this.fetch().then(
      next => pass === this.#pass && this.#arrive(() => next),
      error => pass === this.#pass && this.#arrive(() => this.fail(error)),
    );
  }

  #arrive(next: () => Chunk | SourceStatus): void {
    [this.#arrived, this.#isFetching, this.#isPaused] = [next, false, false];
    clearTimeout(this.#timer);
    if (this.position > 0)
      this.waitBudget = Math.max(0, this.waitBudget - (performance.now() - this.#fetchStartedAt));
    this.#wake?.();
  }

  #pause(): void {
    this.#isPaused = true;
    this.#wake?.();
  }

  override rewind(): void {
    super.rewind();
    [this.#arrived, this.#isFetching] = [undefined, false];
    this.#pass++;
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

export const readSlice = async (blob: Blob, start: number, end: number) =>
  new Uint8Array(await contentOf(blob.slice(start, end)));

export class BlobSource extends AsyncSource {
  readonly canRewind = true;
  readonly #blob: Blob;

  constructor(engine: Engine, input: string, blob: Blob, reading: Reading) {
    super(engine, input, reading);
    this.#blob = blob;
    this.size = blob.size;
  }

  protected async fetch(): Promise<Chunk | SourceStatus.End> {
    if (this.position >= this.#blob.size) return SourceStatus.End;
    return readSlice(this.#blob, this.position, this.position + CHUNK_LENGTH);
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

export class StreamSource extends AsyncSource {
  readonly canRewind = false;
  readonly #stream: Stream;
  /** How many strings it has given, for as long as none has had a line end. */
  #unendedStrings = 0;

  constructor(engine: Engine, input: string, stream: Stream, reading: Reading) {
    super(engine, input, reading);
    this.#stream = stream;
  }

  /** Declares that its rows are wanted as they arrive, and not only once it ends. */
  follow(): void {
    this.waitBudget = FOLLOW_WAIT_BUDGET_MS;
  }

  protected async fetch(): Promise<Chunk | SourceStatus.End> {
    const { done, value } = await this.#stream.next();
    if (done && this.#unendedStrings > 1 && this.reading.format === 'lines') {
      this.warn(
        `The stream of ${this.origin} gave ${this.#unendedStrings} strings and no line end, so it is one line.`,
        "A stream's strings are pieces of one text. End each line with \\n.",
      );
    }
    if (done) return SourceStatus.End;
    const isUnended =
      this.#unendedStrings >= 0 && typeof value === 'string' && !/[\r\n]/.test(value);
    this.#unendedStrings = isUnended ? this.#unendedStrings + 1 : -1;
    const chunk = asChunk(value);
    if (chunk === undefined) {
      const { input } = this;
      throw createError(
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
