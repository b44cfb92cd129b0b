// Unpacks gzip with the host's own decompressor. The site uses it too, so like `decoding.ts` it
// depends on nothing else of the package.
import { DecodingError, joined } from './decoding.js';

/** Any file may unpack to this much. */
const FREE_BYTES = 32 * 2 ** 20;
/** Past that, to this many times its packed size. Logs reach about 50, and gzip's most is 1,032. */
const MAX_RATIO = 250;
/** A decompressor unpacks all that it is given before any can be counted, so it is given little. */
const PIECE_BYTES = 1 << 16;

export const isGzip = (bytes: Uint8Array) => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** The most that so many packed bytes may unpack to. */
export const unpackedLimit = (packedBytes: number) => Math.max(FREE_BYTES, MAX_RATIO * packedBytes);

export const pastLimitError = () =>
  new DecodingError(
    `unpacks to over 32 MB and over ${MAX_RATIO} times its size, which is the limit for gzip`,
    'If you trust it, unpack it first, as with gunzip.',
    'limit',
  );

export const damagedError = () =>
  new DecodingError(
    'starts as gzip, but is damaged or cut short',
    'Check it with gzip -t. A browser also refuses gzip files that were joined into one.',
  );

/** Gives a file's next bytes, or undefined at its end. */
export type ReadBytes = () => Promise<Uint8Array | undefined>;

/**
 * Unpacks a file as it is asked for. A pipe would be shorter, but Node's lets thousands of chunks
 * queue on either side of a decompressor, and so would hold most of a large file in memory.
 */
export class Gunzip {
  /** How many packed bytes it has taken. */
  packedBytes = 0;
  readonly #readPacked: ReadBytes;
  readonly #writer: WritableStreamDefaultWriter<BufferSource>;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  #packed: Uint8Array = new Uint8Array(0);
  #unpacked: Uint8Array[] = [];
  #isWriting = false;
  /** Set while a piece is unpacked. None of it is handed on, so a refusal comes before any parsing. */
  #isUnpacking = false;
  #hasWrittenAll = false;
  #outcome: 'ended' | { error: unknown } | undefined;
  #wake: (() => void) | undefined;

  constructor(readPacked: ReadBytes) {
    const { readable, writable } = new DecompressionStream('gzip');
    this.#readPacked = readPacked;
    [this.#reader, this.#writer] = [readable.getReader(), writable.getWriter()];
    void this.#collect();
  }

  async read(): Promise<Uint8Array | undefined> {
    for (;;) {
      if (typeof this.#outcome === 'object') throw this.#outcome.error;
      if ((this.#unpacked.length && !this.#isUnpacking) || this.#outcome)
        return this.#unpacked.shift();
      if (!this.#isWriting && !this.#hasWrittenAll) void this.#writePiece();
      await new Promise<void>(resolve => (this.#wake = resolve));
    }
  }

  cancel(): void {
    this.#finish('ended');
    this.#reader.cancel().catch(() => {});
  }

  async #writePiece(): Promise<void> {
    this.#isWriting = true;
    try {
      const packed = this.#packed.length ? this.#packed : await this.#readPacked();
      this.#hasWrittenAll = !packed;
      // The piece is a copy, since the source may reuse its buffer.
      const piece = packed?.slice(0, PIECE_BYTES);
      if (packed) this.#packed = packed.subarray(PIECE_BYTES);
      this.packedBytes += piece?.length ?? 0;
      this.#isUnpacking = true;
      await (piece ? this.#writer.write(piece) : this.#writer.close()).catch(() => {
        throw damagedError();
      });
    } catch (error) {
      this.#finish({ error });
    }
    [this.#isWriting, this.#isUnpacking] = [false, false];
    this.#wake?.();
  }

  async #collect(): Promise<void> {
    try {
      for (let bytes = 0; ; this.#wake?.()) {
        const { done, value } = await this.#reader.read();
        if (done) break;
        if ((bytes += value.length) > unpackedLimit(this.packedBytes)) {
          this.#finish({ error: pastLimitError() });
          break;
        }
        this.#unpacked.push(value);
      }
    } catch {
      this.#finish({ error: damagedError() });
    }
    this.cancel();
  }

  #finish(outcome: 'ended' | { error: unknown }): void {
    this.#outcome ??= outcome;
    this.#wake?.();
  }
}

/** Reads on until the bytes show whether they are gzip, and returns all that it has read. */
export async function withSignature(first: Uint8Array, read: ReadBytes): Promise<Uint8Array> {
  let start = first;
  while (start.length < 2 && (start[0] ?? 0x1f) === 0x1f) {
    const [before, more] = [start.slice(), await read()];
    if (!more) return before;
    start = joined(before, more);
  }
  return start;
}
