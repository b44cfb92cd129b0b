// A stream of rows or of batches, or of arrays of either. Only the rows that wasm may still ask for are held.
import type { Engine } from '../engine.js';
import { isBatch, vectorsOf } from './batches.js';
import { ChunkList } from './chunk-list.js';
import { copyItem } from './copies.js';
import { PIECE_ROWS, RowSource, type Rows } from './rows.js';
import { Flow } from './source.js';
import type { Stream } from './streams.js';

/** The first rows are read twice, first for their types. This is above `run::SETTLING_ROWS`. */
const READ_TWICE = 16_384;

export class RowStreamSource extends RowSource {
  override readonly canRewind = false;
  readonly #stream: Stream;
  #held: Rows = [];
  /** The first row of the piece that is waited for. */
  #wanted = 0;
  #isGathering = false;
  #wake: (() => void) | undefined;
  #failure: { cause: unknown } | undefined;

  constructor(engine: Engine, input: string, rejectBadRows: boolean, stream: Stream) {
    super(engine, input, rejectBadRows);
    this.#stream = stream;
    this.#hold([]);
  }

  #hold(rows: Rows): void {
    this.use((this.#held = rows)).size = undefined;
  }

  /** A row beyond the piece tells that it is not the last. */
  get #hasPiece(): boolean {
    return this.size !== undefined || this.skipped + this.#held.length > this.#wanted + PIECE_ROWS;
  }

  override load(start: number): number {
    if (this.#failure) return this.fail(this.#failure.cause);
    this.#wanted = start;
    this.isStarved = !this.#hasPiece;
    if (!this.isStarved) return super.load(start);
    if (start > READ_TWICE) {
      const [held, count] = [this.#held, start - this.skipped];
      this.skipped += Array.isArray(held) ? held.splice(0, count).length : held.dropBefore(count);
    }
    return Flow.Waiting;
  }

  override wait(): Promise<void> {
    if (!this.#isGathering) void this.#gather();
    return new Promise(resolve => (this.#wake = resolve));
  }

  async #gather(): Promise<void> {
    this.#isGathering = true;
    try {
      // Not for ever, so that a stream of empty arrays can still be aborted.
      for (let items = 0; items === 0 || (items <= PIECE_ROWS && !this.#hasPiece); items++) {
        const { done, value } = await this.#stream.next();
        if (done) this.size = this.skipped + this.#held.length;
        else if (Array.isArray(value)) value.forEach(item => this.#add(item));
        else this.#add(value);
      }
    } catch (cause) {
      this.#failure = { cause };
    }
    this.#isGathering = false;
    this.#wake?.();
  }

  #add(item: unknown): void {
    const isFirst = Array.isArray(this.#held) && this.skipped + this.#held.length === 0;
    if (isFirst && isBatch(item)) this.#hold(new ChunkList());
    if (Array.isArray(this.#held)) this.#held.push(copyItem(item));
    else this.#held.push(vectorsOf(this.input, copyItem(item)));
  }

  override close(): void {
    this.#wake?.();
    this.#stream.cancel();
  }
}
