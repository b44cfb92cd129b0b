// Sources of gzipped content, which they unpack as it is read.
import { SourceStatus } from '../../generated/enums.js';
import type { Engine } from '../engine.js';
import { asBytes, type Chunk } from './bytes.js';
import { Gunzip, isGzip, withSignature, type ReadBytes } from './gzip.js';
import { AsyncSource, type Stream } from './streams.js';
import type { Reading } from './text.js';

function bytesOf(stream: Stream): ReadBytes {
  return async () => {
    const { done, value } = await stream.next();
    const bytes = asBytes(value);
    if (!done && !bytes) throw new TypeError('a stream of bytes went on with something else');
    return done ? undefined : bytes;
  };
}

/** The same stream, or what it unpacks to if it turns out to start as gzip. */
export function unpackedIfGzip(stream: Stream): Stream {
  let gunzip: Gunzip | undefined;
  let isAtStart = true;
  const next: Stream['next'] = async () => {
    if (isAtStart) {
      isAtStart = false;
      const first = await stream.next();
      const bytes = first.done ? undefined : asBytes(first.value);
      if (!bytes) return first;
      const read = bytesOf(stream);
      // An empty chunk says nothing, and text may yet follow it.
      if ((isAtStart = !bytes.length)) return first;
      const waiting = [await withSignature(bytes, read)];
      if (!isGzip(waiting[0]!)) return { value: waiting[0] };
      gunzip = new Gunzip(async () => waiting.pop() ?? read());
    }
    if (!gunzip) return stream.next();
    const value = await gunzip.read();
    return { done: !value, value };
  };
  const cancel = () => {
    gunzip?.cancel();
    stream.cancel();
  };
  return { next, cancel };
}

export interface PackedFile {
  size: number;
  open(): Stream;
}

/** A gzipped file. It is unpacked again for each pass, so that all its rows settle its types. */
export class GzipSource extends AsyncSource {
  readonly canRewind = true;
  readonly #file: PackedFile;
  #pass: { packed: Stream; gunzip: Gunzip } | undefined;

  constructor(engine: Engine, input: string, file: PackedFile, reading: Reading) {
    super(engine, input, reading);
    this.#file = file;
    this.size = file.size;
  }

  protected async fetch(): Promise<Chunk | SourceStatus.End> {
    if (!this.#pass) {
      const packed = this.#file.open();
      this.#pass = { packed, gunzip: new Gunzip(bytesOf(packed)) };
    }
    return (await this.#pass.gunzip.read()) ?? SourceStatus.End;
  }

  /** Progress is counted in packed bytes, since only their total is known. */
  protected override positionAfter(): number {
    return this.#pass?.gunzip.packedBytes ?? this.position;
  }

  override rewind(): void {
    super.rewind();
    this.#endPass();
  }

  override close(): void {
    super.close();
    this.#endPass();
  }

  #endPass(): void {
    this.#pass?.gunzip.cancel();
    this.#pass?.packed.cancel();
    this.#pass = undefined;
  }
}
