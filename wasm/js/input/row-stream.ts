// A source for a stream of rows, of record batches, or of arrays of either. It buffers only the
// rows that wasm may still ask for.
import { SourceStatus } from '../../generated/enums.js';
import type { Engine } from '../engine.js';
import { isRecordBatch, toRecordBatch } from './record-batches.js';
import { ChunkList } from './chunk-list.js';
import { copyItem } from './copies.js';
import { BATCH_ROWS, RowSource, type Rows } from './rows.js';
import type { Stream } from './streams.js';

/** The first rows are read twice, first for their types. This is above the driver's `SETTLING_ROWS`. */
const READ_TWICE = 16_384;

export class RowStreamSource extends RowSource {
  override readonly canRewind = false;
  readonly #stream: Stream;
  #buffered: Rows = [];
  /** The first row of the batch that wasm is waiting for. */
  #wanted = 0;
  #isFilling = false;
  #wake: (() => void) | undefined;
  #failure: { cause: unknown } | undefined;

  constructor(engine: Engine, input: string, rejectBadRows: boolean, stream: Stream) {
    super(engine, input, rejectBadRows);
    this.#stream = stream;
    this.#setBuffer([]);
  }

  #setBuffer(rows: Rows): void {
    this.use((this.#buffered = rows)).size = undefined;
  }

  /** One row beyond the batch is needed, to know that the batch is not the last. */
  get #hasBatch(): boolean {
    return (
      this.size !== undefined || this.skipped + this.#buffered.length > this.#wanted + BATCH_ROWS
    );
  }

  override load(start: number): number {
    if (this.#failure) return this.fail(this.#failure.cause);
    this.#wanted = start;
    this.isStarved = !this.#hasBatch;
    if (!this.isStarved) return super.load(start);
    if (start > READ_TWICE) {
      const [buffered, count] = [this.#buffered, start - this.skipped];
      this.skipped += Array.isArray(buffered)
        ? buffered.splice(0, count).length
        : buffered.dropBefore(count);
    }
    return SourceStatus.Waiting;
  }

  override wait(): Promise<void> {
    if (!this.#isFilling) void this.#fillBuffer();
    return new Promise(resolve => (this.#wake = resolve));
  }

  async #fillBuffer(): Promise<void> {
    this.#isFilling = true;
    try {
      // The loop is bounded, so that a stream of empty arrays can still be aborted.
      for (let items = 0; items === 0 || (items <= BATCH_ROWS && !this.#hasBatch); items++) {
        const { done, value } = await this.#stream.next();
        if (done) this.size = this.skipped + this.#buffered.length;
        else if (Array.isArray(value)) value.forEach(item => this.#add(item));
        else this.#add(value);
      }
    } catch (cause) {
      this.#failure = { cause };
    }
    this.#isFilling = false;
    this.#wake?.();
  }

  #add(item: unknown): void {
    const isFirst = Array.isArray(this.#buffered) && this.skipped + this.#buffered.length === 0;
    if (isFirst && isRecordBatch(item)) this.#setBuffer(new ChunkList());
    if (Array.isArray(this.#buffered)) this.#buffered.push(copyItem(item));
    else this.#buffered.push(toRecordBatch(this.input, copyItem(item)));
  }

  override close(): void {
    this.#wake?.();
    this.#stream.cancel();
  }
}
