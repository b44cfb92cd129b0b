// The timer that wakes a pipeline when its wall clock reaches a deadline.
import type { WallClock } from './wall-clock.js';

/** Timers stand still while the machine sleeps, so the clock is checked at least this often. */
const MAX_DELAY_MS = 1000;

interface TimerTarget {
  wake(): void;
}

export class WakeTimer {
  /** Weak, so that a timer does not keep an unreachable pipeline alive. */
  readonly #target: WeakRef<TimerTarget>;
  readonly #clock: WallClock;
  /** Set while the pipeline has listeners, which must be notified even if it is unreachable. */
  strongTarget: TimerTarget | undefined;
  #time = Infinity;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** When the timer should fire, on the wall clock. */
  #firesAt = Infinity;

  constructor(target: TimerTarget, clock: WallClock) {
    this.#target = new WeakRef(target);
    this.#clock = clock;
  }

  /** Infinity stops it. A timer that will fire too early is kept, to avoid a new one for each row. */
  set(time: number): void {
    this.#time = time;
    const isOverdue = this.#clock.lastReading > this.#firesAt + MAX_DELAY_MS;
    if (time >= this.#firesAt && time !== Infinity && !isOverdue) return;
    clearTimeout(this.#timer);
    this.#firesAt = Infinity;
    if (time === Infinity) return;
    const now = this.#clock.now();
    this.#firesAt = Math.min(time, now + MAX_DELAY_MS);
    this.#timer = setTimeout(() => this.#fire(), Math.max(0, Math.ceil(this.#firesAt - now)));
  }

  #fire(): void {
    this.#firesAt = Infinity;
    if (this.#clock.now() < this.#time) this.set(this.#time);
    else this.#target.deref()?.wake();
  }
}
