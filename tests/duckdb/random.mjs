// Seeded choices, so that a failure can be run again.

export class Random {
  #state;
  #names = 0;

  constructor(seed) {
    this.#state = seed;
  }

  /** An integer from `low` to `high`, both included. */
  integer(low, high) {
    // A counter through MurmurHash3's finaliser.
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return low + (((bits ^ (bits >>> 16)) >>> 0) % (high - low + 1));
  }

  oneIn(count) {
    return this.integer(1, count) === 1;
  }

  pick(choices) {
    return choices[this.integer(0, choices.length - 1)];
  }

  list(least, most, make) {
    return Array.from({ length: this.integer(least, most) }, (_, at) => make(at));
  }

  shuffled(items) {
    const keyed = items.map(item => [this.integer(0, 1e9), item]);
    return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
  }

  /** A name that has not been given out before. */
  name(prefix) {
    return prefix + ++this.#names;
  }
}
