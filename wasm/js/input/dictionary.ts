// Numbers strings, so that one that repeats crosses into wasm once.
import { packOne } from '../texts.js';

/** Past either of these it starts again, so that text that never repeats does not pile up. */
const MOST_TEXTS = 1 << 15;
const MOST_UNITS = 1 << 20;

/** The most text that crosses at once, and so the most in one row. */
export const MOST_UNSENT = 32 << 20;
/** V8 hashes longer strings by their length alone, so they would all collide. */
export const LONGEST_HASHED = 16_383;

let dictionaries = 0;

export class Dictionary {
  readonly number = ++dictionaries;
  /** Not a `Map`: a property is found by the string's identity, in a third of the time. */
  readonly codes: Record<string, number> = Object.create(null);
  #units = 0;
  /** How many codes there are. */
  size = 0;
  /** The texts that wasm lacks, packed. */
  unsent = '';
  /** Whether texts were left out of `unsent`, so that it is of no use. */
  isOverfull = false;

  code(text: string): number {
    if (text.length > LONGEST_HASHED) return this.add(text);
    return (this.codes[text] ??= this.add(text));
  }

  /** A new code, without a look for an old one. */
  add(text: string): number {
    this.isOverfull ||= this.unsent.length + text.length > MOST_UNSENT;
    if (!this.isOverfull) this.unsent += packOne(text);
    this.#units += text.length;
    return this.size++;
  }

  get isFull(): boolean {
    return this.isOverfull || this.size > MOST_TEXTS || this.#units > MOST_UNITS;
  }
}
