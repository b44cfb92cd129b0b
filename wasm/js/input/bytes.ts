// Sources of a file's content, which wasm reads a chunk at a time so that it never holds all of it.
import { SourceStatus } from '../../generated/enums.js';
import type { Engine } from '../engine.js';
import { createError } from '../create-error.js';
import { tagOf } from '../inspect.js';
import { pack } from '../packed-strings.js';
import { ChunkDecoder, DecodingError, FALLBACK_ENCODING } from './decoding.js';
import { Source } from './source.js';
import type { Reading } from './text.js';

export function asBytes(value: unknown): Uint8Array | undefined {
  const tag = tagOf(value);
  if (tag === 'ArrayBuffer' || tag === 'SharedArrayBuffer') {
    return new Uint8Array(value as ArrayBuffer);
  }
  if (tag !== 'Uint8Array' && tag !== 'DataView') return undefined;
  const { buffer, byteOffset, byteLength } = value as ArrayBufferView;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export type Chunk = string | Uint8Array;

/** Content that is in memory is decoded this much at a time. */
export const CHUNK_LENGTH = 1 << 20;
const NO_BYTES = new Uint8Array(0);

let encoder: TextEncoder | undefined;

/** Content that comes in chunks of any size. It reaches wasm as UTF-8. */
export abstract class ByteSource extends Source {
  abstract readonly canRewind: boolean;
  /** The highest position that any pass has reached. */
  furthest = 0;
  protected position = 0;
  protected readonly reading: Reading;
  #decoder: ChunkDecoder;
  #hasEnded = false;
  /** The decoded chunk, and how much of it wasm has read. */
  #chunk: Chunk = '';
  #offset = 0;
  /** Half of a surrogate pair, whose other half is in the next chunk. */
  #halfPair = '';

  constructor(engine: Engine, input: string, reading: Reading) {
    super(engine, input);
    this.reading = reading;
    this.#decoder = new ChunkDecoder(reading.encoding);
  }

  textOptions(): string {
    const { file = '', format = '', delimiter = '', header = '' } = this.reading;
    return pack([file, format, delimiter, `${header}`]);
  }

  /** How messages name it, as the core's do. */
  protected get origin(): string {
    const { file } = this.reading;
    return file ? `${file} (input ${this.input})` : `input ${this.input}`;
  }

  /** The position once this chunk has been read. */
  protected positionAfter(chunk: Chunk): number {
    return this.position + chunk.length;
  }

  /** The chunk at `position`. */
  protected abstract next(): Chunk | SourceStatus;

  read(address: number, capacity: number): number {
    try {
      while (this.#offset === this.#chunk.length) {
        const next = this.#hasEnded ? SourceStatus.End : this.next();
        this.isStarved = next === SourceStatus.Waiting || next === SourceStatus.Paused;
        if (typeof next !== 'number') this.#accept(next);
        else if (next !== SourceStatus.End || this.#hasEnded) return next;
        else this.#accept(NO_BYTES, (this.#hasEnded = true));
      }
      const { read, written } = this.#copy(this.engine.bytes.subarray(address, address + capacity));
      this.#offset += read;
      return written;
    } catch (error) {
      return this.fail(error);
    }
  }

  #accept(chunk: Chunk, isLast = false): void {
    const position = this.positionAfter(chunk);
    this.consumed += position - this.position;
    this.furthest = Math.max(this.furthest, (this.position = position));
    this.#chunk = typeof chunk === 'string' ? this.#wholePairs(chunk) : this.#decode(chunk, isLast);
    this.#offset = 0;
  }

  #wholePairs(chunk: string): string {
    const text = this.#halfPair + chunk;
    this.#halfPair = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    return text.slice(0, text.length - this.#halfPair.length);
  }

  #decode(bytes: Uint8Array, isLast: boolean): Chunk {
    const decoded = this.#decoder.decode(bytes, isLast);
    if (this.reading.encoding === undefined && this.#decoder.encoding === FALLBACK_ENCODING) {
      this.warn(
        `The data of ${this.origin} is not UTF-8, and was read as Windows-1252.`,
        `Name its encoding, as in text(data, { encoding: '${FALLBACK_ENCODING}' }) or --encoding ${FALLBACK_ENCODING}, or save it as UTF-8.`,
      );
    }
    return decoded;
  }

  protected override fail(cause: unknown): SourceStatus.Error {
    if (!(cause instanceof DecodingError)) return super.fail(cause);
    const { code, message, hint } = cause;
    const details = { hint, input: this.input };
    return super.fail(createError(code, `The data of ${this.origin} ${message}.`, details));
  }

  #copy(into: Uint8Array): { read: number; written: number } {
    const [chunk, start] = [this.#chunk, this.#offset];
    if (typeof chunk === 'string') {
      // With one unit more than can fit, a surrogate pair is never cut in two.
      const text = chunk.slice(start, start + into.length + 1);
      return (encoder ??= new TextEncoder()).encodeInto(text, into);
    }
    const bytes = chunk.subarray(start, start + into.length);
    into.set(bytes);
    return { read: bytes.length, written: bytes.length };
  }

  rewind(): void {
    [this.position, this.#chunk, this.#offset, this.#halfPair] = [0, '', 0, ''];
    this.#hasEnded = false;
    // Reuse the encoding that the first pass detected.
    this.#decoder = new ChunkDecoder(this.#decoder.encoding);
  }
}

/** Content that is all in memory. */
export class InMemorySource extends ByteSource {
  readonly canRewind = true;
  readonly #content: Chunk;

  constructor(engine: Engine, input: string, content: Chunk, reading: Reading) {
    super(engine, input, reading);
    this.#content = content;
    this.size = content.length;
  }

  protected next(): Chunk | SourceStatus {
    const [content, start] = [this.#content, this.position];
    if (start >= content.length) return SourceStatus.End;
    const end = start + CHUNK_LENGTH;
    return typeof content === 'string' ? content.slice(start, end) : content.subarray(start, end);
  }
}
