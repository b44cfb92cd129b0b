// A pipeline's wall clock: the system's, except that it never stands still or goes back.

/** The system's clock may lose this much between two readings, as when it is being slewed. */
const TOLERANCE_MS = 1000;

export class WallClock {
  /** The last reading, and what the system's clock and the monotonic one showed then. */
  #time = Date.now();
  #system = this.#time;
  #monotonic = performance.now();

  get lastReading(): number {
    return this.#time;
  }

  /** Milliseconds from 1970. After the system's clock is put back, it goes on at the real pace. */
  now(): number {
    const system = Date.now();
    if (system === this.#system) return this.#time;
    const monotonic = performance.now();
    // This falls behind while the machine sleeps, so it counts only where it is ahead.
    const paced = this.#time + (monotonic - this.#monotonic);
    const isPutBack = system < this.#time || system < paced - TOLERANCE_MS;
    [this.#system, this.#monotonic] = [system, monotonic];
    return (this.#time = isPutBack ? paced : system);
  }
}
