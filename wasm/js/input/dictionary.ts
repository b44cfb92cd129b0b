// Numbers strings, so that one that repeats crosses into wasm once.
import { packOne } from '../texts.js';

/** Past either of these it starts again, so that text that never repeats does not pile up. */
const MOST_TEXTS = 1 << 15;
const MOST_UNITS = 1 << 20;

export class Dictionary {
  readonly #codes = new Map<string, number>();
  #units = 0;
  /** How many codes there are. */
  size = 0;
  /** The texts that wasm lacks, packed. */
  unsent = '';

  code(text: string): number {
    let code = this.#codes.get(text);
    if (code === undefined) this.#codes.set(text, (code = this.add(text)));
    return code;
  }

  /** A new code, without a look for an old one. */
  add(text: string): number {
    this.unsent += packOne(text);
    this.#units += text.length;
    return this.size++;
  }

  get isFull(): boolean {
    return this.size > MOST_TEXTS || this.#units > MOST_UNITS;
  }
}
