// Dictionary-encodes strings, so that a repeated string is copied into wasm only once.
import { packOne } from '../packed-strings.js';

/** Past either of these a new dictionary is started, so that unique texts do not accumulate. */
const MAX_TEXTS = 1 << 15;
const MAX_UNITS = 1 << 20;

/** The most text that is sent to wasm at once, which is also the limit for one row. */
export const MAX_UNSENT_UNITS = 32 << 20;
/** V8 hashes longer strings by their length alone, so they would all collide. */
export const MAX_HASHED_LENGTH = 16_383;

let dictionaries = 0;

export class Dictionary {
  readonly id = ++dictionaries;
  /** Not a `Map`: a property is found by the string's identity, in a third of the time. */
  readonly codes: Record<string, number> = Object.create(null);
  #units = 0;
  /** How many codes there are. */
  size = 0;
  /** The texts that wasm lacks, packed. */
  unsent = '';
  /** Whether texts were left out of `unsent`, which makes it unusable. */
  hasOverflowed = false;

  code(text: string): number {
    if (text.length > MAX_HASHED_LENGTH) return this.add(text);
    return (this.codes[text] ??= this.add(text));
  }

  /** Assigns a new code, without checking whether the text has one. */
  add(text: string): number {
    this.hasOverflowed ||= this.unsent.length + text.length > MAX_UNSENT_UNITS;
    if (!this.hasOverflowed) this.unsent += packOne(text);
    this.#units += text.length;
    return this.size++;
  }

  get isFull(): boolean {
    return this.hasOverflowed || this.size > MAX_TEXTS || this.#units > MAX_UNITS;
  }
}
