// The wall clock's one timer.
import type { WallClock } from './wall-clock.js';

/** Timers stand still while the machine sleeps, so the clock is looked at this often. */
const LONGEST_MS = 1000;

interface Sleeper {
  wake(): void;
}

export class Alarm {
  /** Weak, so that a timer does not keep a pipeline that was dropped. */
  readonly #sleeper: WeakRef<Sleeper>;
  readonly #clock: WallClock;
  /** A pipeline that has listeners is set here, because they can still hear it. */
  held: Sleeper | undefined;
  #time = Infinity;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** When the timer should fire, on the wall clock. */
  #firesAt = Infinity;

  constructor(sleeper: Sleeper, clock: WallClock) {
    this.#sleeper = new WeakRef(sleeper);
    this.#clock = clock;
  }

  /** Infinity stops it. A timer that is too early is left: that costs less than one for each row. */
  set(time: number): void {
    this.#time = time;
    const isOverdue = this.#clock.lastReading > this.#firesAt + LONGEST_MS;
    if (time >= this.#firesAt && time !== Infinity && !isOverdue) return;
    clearTimeout(this.#timer);
    this.#firesAt = Infinity;
    if (time === Infinity) return;
    const now = this.#clock.now();
    this.#firesAt = Math.min(time, now + LONGEST_MS);
    this.#timer = setTimeout(() => this.#fire(), Math.max(0, Math.ceil(this.#firesAt - now)));
  }

  #fire(): void {
    this.#firesAt = Infinity;
    if (this.#clock.now() < this.#time) this.set(this.#time);
    else this.#sleeper.deref()?.wake();
  }
}
