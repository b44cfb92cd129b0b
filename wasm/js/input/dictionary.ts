// Numbers strings, so that one that repeats crosses into wasm once.
import { packOne } from '../texts.js';

/** Past either of these it starts again, so that text that never repeats does not pile up. */
const MOST_TEXTS = 1 << 15;
const MOST_UNITS = 1 << 20;

/** The most text that crosses at once, and so the most in one row. */
const MOST_UNSENT = 32 << 20;
/** V8 hashes longer strings by their length alone, so in a `Map` they would all collide. */
const LONGEST_HASHED = 16_383;

const CACHE_SIZE = 1 << 13;
/** For fewer rows than this, a cache costs more to make than it saves. */
const WORTH_A_CACHE = 1000;

/** From the start and the end, where keys differ most. Texts that collide only miss the cache. */
export function placeInCache(text: string, size: number): number {
  const last = text.length - 1;
  if (last < 0) return 0;
  const ends = text.charCodeAt(0) * 6859 + text.charCodeAt(last) + last * 2311;
  const inner = last < 2 ? 0 : text.charCodeAt(last - 1) * 19 + text.charCodeAt(last - 2) * 361;
  return (ends + inner) & (size - 1);
}

export class Dictionary {
  readonly #codes = new Map<string, number>();
  #units = 0;
  /** How many codes there are. */
  size = 0;
  /** The texts that wasm lacks, packed. */
  unsent = '';
  /** Whether texts were left out of `unsent`, so that it is of no use. */
  isOverfull = false;
  /** A `Map` would be most of a query's time, so loops look here first, by `placeInCache`. */
  cachedTexts = [''];
  cachedCodes = Int32Array.of(this.code(''));

  /** Gets ready for so many rows. The cache must be read anew after this. */
  expect(rows: number): void {
    if (rows < WORTH_A_CACHE || this.cachedTexts.length === CACHE_SIZE) return;
    this.cachedTexts = new Array<string>(CACHE_SIZE).fill('');
    this.cachedCodes = new Int32Array(CACHE_SIZE).fill(this.code(''));
  }

  code(text: string): number {
    if (text.length > LONGEST_HASHED) return this.add(text);
    let code = this.#codes.get(text);
    if (code === undefined) this.#codes.set(text, (code = this.add(text)));
    return code;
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
