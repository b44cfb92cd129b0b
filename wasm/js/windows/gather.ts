// Gathers rows into the windows that wasm has placed them in.
import { fault } from '../faults.js';
import type { KeyedRows } from './rows.js';
import type { RowWindow } from './types.js';

/** Each window is several objects, and this many fill a good part of a tab's memory. */
export const MOST_WINDOWS = 5_000_000;

type Gathered = RowWindow<unknown, number, number>;

export class Gathering {
  readonly #given: KeyedRows;
  readonly #windows: Gathered[] = [];
  /** For each key, its windows by their end, which no two of them share. */
  readonly #byEnd: Map<number, Gathered>[];

  constructor(given: KeyedRows) {
    this.#given = given;
    this.#byEnd = given.keyValues.map(() => new Map());
  }

  #window(key: number, start: number, end: number): Gathered {
    const byEnd = this.#byEnd[key]!;
    let window = byEnd.get(end);
    if (window) return window;
    if (this.#windows.length === MOST_WINDOWS) {
      throw fault('limit', `That would be more than ${MOST_WINDOWS} windows.`, {
        hint: 'Use longer windows or fewer keys, or aggregate with query().',
      });
    }
    byEnd.set(end, (window = { start, end, key, rows: [] }));
    this.#windows.push(window);
    return window;
  }

  /** `places` has a row's position, a start and an end for each window that a row is in. */
  add(places: Float64Array): this {
    for (let at = 0; at < places.length; at += 3) {
      const row = places[at]!;
      const window = this.#window(this.#given.keys[row]!, places[at + 1]!, places[at + 2]!);
      window.rows.push(this.#given.rows[row]);
    }
    return this;
  }

  /** Gives every key each of these windows, which are a start and an end. */
  fill(bounds: Float64Array): void {
    for (let at = 0; at < bounds.length; at += 2) {
      for (const key of this.#byEnd.keys()) this.#window(key, bounds[at]!, bounds[at + 1]!);
    }
  }

  /** By start, then end, then the order in which keys first appear. */
  finish(present: (bound: number) => unknown): RowWindow<unknown, unknown, unknown>[] {
    this.#windows.sort((a, b) => a.start - b.start || a.end - b.end || a.key - b.key);
    return this.#windows.map(({ start, end, key, rows }) => ({
      start: present(start),
      end: present(end),
      key: this.#given.keyValues[key],
      rows,
    }));
  }
}
