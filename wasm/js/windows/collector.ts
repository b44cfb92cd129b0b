// Builds the window objects from the assignments that wasm returns. Wasm has checked their count.
import type { KeyedRows } from './rows.js';
import type { RowOrder, RowWindow } from './types.js';

/** Its rows are positions, and its key is an id. */
type CollectedWindow = RowWindow<number, number, number>;

/** Sorts positions in `times`. Equal times keep their order, and a row without one comes last. */
export function sortByTime(positions: number[], times: ArrayLike<number>): number[] {
  return positions.sort((a, b) => times[a]! - times[b]! || +isNaN(times[a]!) - +isNaN(times[b]!));
}

export class WindowCollector {
  readonly #input: KeyedRows;
  readonly #windows: CollectedWindow[] = [];
  /** For each key, its windows by their end, which no two of them share. */
  readonly #byEnd: Map<number, CollectedWindow>[];

  constructor(input: KeyedRows) {
    this.#input = input;
    this.#byEnd = input.keyValues.map(() => new Map());
  }

  #window(key: number, start: number, end: number): CollectedWindow {
    const byEnd = this.#byEnd[key]!;
    let window = byEnd.get(end);
    if (window) return window;
    byEnd.set(end, (window = { start, end, key, rows: [] }));
    this.#windows.push(window);
    return window;
  }

  /** `assignments` has a row's position, a start and an end for each window that a row is in. */
  add(assignments: Float64Array): this {
    const { keys } = this.#input;
    for (let at = 0; at < assignments.length; at += 3) {
      const row = assignments[at]! | 0;
      this.#window(keys[row]!, assignments[at + 1]!, assignments[at + 2]!).rows.push(row);
    }
    return this;
  }

  /** Ensures that every key has each of these windows, given as pairs of start and end. */
  fill(bounds: Float64Array): void {
    for (let at = 0; at < bounds.length; at += 2) {
      for (const key of this.#byEnd.keys()) this.#window(key, bounds[at]!, bounds[at + 1]!);
    }
  }

  /** By start, then end, then the order in which keys first appear. */
  finish(present: (bound: number) => unknown, order: RowOrder | undefined): never[] {
    const { rows: all, times, keyValues } = this.#input;
    this.#windows.sort((a, b) => a.start - b.start || a.end - b.end || a.key - b.key);
    return this.#windows.map(({ start, end, key, rows }) => ({
      start: present(start),
      end: present(end),
      key: keyValues[key],
      rows: (order === 'time' ? sortByTime(rows, times) : rows).map(row => all[row]),
    })) as never[];
  }
}
