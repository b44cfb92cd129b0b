// A file's content, handed to wasm a piece at a time so that wasm never holds all of it.
import type { Engine } from '../engine.js';
import { tagOf } from '../faults.js';
import { Flow, Source } from './source.js';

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

let encoder: TextEncoder | undefined;

/** Content that comes in chunks of any size. */
export abstract class ByteSource extends Source {
  abstract readonly canRewind: boolean;
  /** How far the furthest pass has come. */
  furthest = 0;
  protected position = 0;
  #chunk: Chunk = '';
  #offset = 0;

  /** The chunk at `position`. */
  protected abstract next(): Chunk | Flow;

  read(address: number, capacity: number): number {
    try {
      while (this.#offset === this.#chunk.length) {
        const next = this.next();
        if (typeof next === 'number') return next;
        [this.#chunk, this.#offset] = [next, 0];
      }
      const { read, written } = this.#copy(this.engine.bytes.subarray(address, address + capacity));
      this.#offset += read;
      this.taken += read;
      this.furthest = Math.max(this.furthest, (this.position += read));
      return written;
    } catch (error) {
      return this.fail(error);
    }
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
    [this.position, this.#chunk, this.#offset] = [0, '', 0];
  }
}

/** Content that is all in memory. */
export class WholeSource extends ByteSource {
  readonly canRewind = true;
  readonly #content: Chunk;

  constructor(engine: Engine, input: string, content: Chunk) {
    super(engine, input);
    this.#content = content;
    this.size = content.length;
  }

  protected next(): Chunk | Flow {
    return this.position < this.#content.length ? this.#content : Flow.End;
  }
}
