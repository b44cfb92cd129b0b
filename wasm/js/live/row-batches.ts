// Gathers the rows of a stream into batches: all that come without waiting, up to a limit.
import { copyItem } from '../input/copies.js';
import { isRecordBatch } from '../input/record-batches.js';
import type { Stream } from '../input/streams.js';
import { yieldToEventLoop } from '../replay.js';

/** Reading stops at this many rows or items, until they are taken. */
const READ_AHEAD = 1024;

export class RowBatches {
  readonly #stream: Stream;
  #items: unknown[] = [];
  #isReading = false;
  #isDone = false;
  #failure: { cause: unknown } | undefined;
  #wake: (() => void) | undefined;

  constructor(stream: Stream) {
    this.#stream = stream;
  }

  /** The next rows, which may be none, or undefined at the end. Rows before a failure come first. */
  async next(): Promise<unknown[] | undefined> {
    if (!this.#items.length && !this.#isDone) {
      const arrival = new Promise<void>(resolve => (this.#wake = resolve));
      if (!this.#isReading) void this.#read();
      await arrival;
    }
    await yieldToEventLoop();
    const items = this.#items;
    this.#items = [];
    if (items.length || !this.#isDone) return items;
    if (this.#failure) throw this.#failure.cause;
    return undefined;
  }

  stop(): void {
    this.#isDone = true;
  }

  async #read(): Promise<void> {
    this.#isReading = true;
    try {
      // The count is bounded even if batches are taken meanwhile, or every item is an empty array.
      for (let count = 0; count < READ_AHEAD && !this.#isDone; count++) {
        const { done, value } = await this.#stream.next();
        if (done) this.#isDone = true;
        for (const item of done ? [] : Array.isArray(value) ? value : [value]) {
          this.#items.push(copyItem(item));
          if (isRecordBatch(item) || this.#items.length >= READ_AHEAD) count = READ_AHEAD;
        }
        if (this.#items.length) this.#wake?.();
      }
    } catch (cause) {
      [this.#failure, this.#isDone] = [{ cause }, true];
    }
    this.#isReading = false;
    this.#wake?.();
  }
}
