// The wall clock's one timer.

/** A longer timeout would fire at once. */
const LONGEST_MS = 2 ** 31 - 1;

interface Sleeper {
  wake(): void;
}

export class Alarm {
  /** Weak, so that a timer does not keep a pipeline that was dropped. */
  readonly #sleeper: WeakRef<Sleeper>;
  /** A pipeline that has listeners is set here, because they can still hear it. */
  held: Sleeper | undefined;
  #time = Infinity;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(sleeper: Sleeper) {
    this.#sleeper = new WeakRef(sleeper);
  }

  /** Infinity stops it. A timer that is too early is left: that costs less than one for each row. */
  set(time: number): void {
    if (time === this.#time || (time > this.#time && time !== Infinity)) return;
    clearTimeout(this.#timer);
    this.#time = time;
    if (time === Infinity) return;
    const delay = Math.min(Math.max(0, Math.ceil(time - Date.now())), LONGEST_MS);
    this.#timer = setTimeout(() => {
      this.#time = Infinity;
      this.#sleeper.deref()?.wake();
    }, delay);
  }
}
