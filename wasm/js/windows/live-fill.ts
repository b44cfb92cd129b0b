// The option `fill` of live windows: lists the empty windows that the watermark passes.
import type { WindowAssigner } from '../../generated/engine.js';
import type { Fill } from './options.js';

export class LiveFill {
  readonly #grid: WindowAssigner;
  readonly #range: ReturnType<Fill>;
  #earliest = Infinity;
  #latest = -Infinity;
  /** Windows that end by this time have been given. */
  filledUntil = -Infinity;

  constructor(grid: WindowAssigner, range: ReturnType<Fill>) {
    this.#grid = grid;
    this.#range = range;
  }

  /** Call it for each row that is not late. */
  see(time: number): void {
    if (time < this.#earliest) this.#earliest = time;
    if (time > this.#latest) this.#latest = time;
  }

  /**
   * The start and end of each window to fill that `watermark` closes. At the end of the input,
   * the range stops at the latest row unless it has a `to`.
   */
  windows(watermark: number, keyCount: number): [number, number][] {
    const { from = this.#earliest, to } = this.#range;
    const start = Math.max(from, this.filledUntil);
    const end = Math.min(to ?? (watermark === Infinity ? this.#latest : Infinity), watermark);
    if (!keyCount || !Number.isFinite(start + end) || end < from || from === to) return [];
    // Windows that overlap may have started before `end`, and still end after `start`.
    const range = Float64Array.of(Math.min(start, to === undefined ? end : end - 0.001), end);
    const none = [new Float64Array(), new Uint32Array()] as const;
    const { filled: bounds } = this.#grid.assign(...none, keyCount, range, to === undefined);
    const windows: [number, number][] = [];
    for (let at = 0; at < bounds.length; at += 2) {
      const windowEnd = bounds[at + 1];
      if (windowEnd > start && windowEnd <= watermark) windows.push([bounds[at], windowEnd]);
    }
    return windows;
  }
}
