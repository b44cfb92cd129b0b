// A stream of rows, or of arrays of them. Only the rows that wasm may still ask for are held.
import type { Engine } from '../engine.js';
import { PIECE_ROWS, RowSource } from './rows.js';
import { Flow } from './source.js';
import type { Stream } from './streams.js';

/** The first rows are read twice, first for their types. This is above `run::SETTLING_ROWS`. */
const READ_TWICE = 16_384;

export class RowStreamSource extends RowSource {
  override readonly canRewind = false;
  readonly #stream: Stream;
  readonly #held: unknown[] = [];
  /** The first row of the piece that is waited for. */
  #wanted = 0;
  #wake: (() => void) | undefined;
  #failure: { cause: unknown } | undefined;

  constructor(engine: Engine, input: string, rejectBadRows: boolean, stream: Stream) {
    super(engine, input, rejectBadRows);
    this.#stream = stream;
    this.use(this.#held).size = undefined;
  }

  /** A row beyond the piece tells that it is not the last. */
  get #hasPiece(): boolean {
    return this.size !== undefined || this.skipped + this.#held.length > this.#wanted + PIECE_ROWS;
  }

  override load(start: number): number {
    if (this.#failure) return this.fail(this.#failure.cause);
    this.#wanted = start;
    if (this.#hasPiece) return super.load(start);
    if (start > READ_TWICE) this.skipped += this.#held.splice(0, start - this.skipped).length;
    return Flow.Waiting;
  }

  override wait(): Promise<void> {
    return new Promise(resolve => {
      this.#wake = resolve;
      this.#gather()
        .catch(cause => (this.#failure = { cause }))
        .finally(resolve);
    });
  }

  async #gather(): Promise<void> {
    // Not for ever, so that a stream of empty arrays can still be aborted.
    for (let items = 0; items <= PIECE_ROWS && !this.#hasPiece; items++) {
      const { done, value } = await this.#stream.next();
      if (done) this.size = this.skipped + this.#held.length;
      else if (Array.isArray(value)) value.forEach(row => this.#held.push(row));
      else this.#held.push(value);
    }
  }

  override close(): void {
    this.#wake?.();
    this.#stream.cancel();
  }
}
