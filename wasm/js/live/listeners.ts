// Delivers steps to listeners, in order, whatever the listeners do.

interface Subscription<T> {
  /** Undefined once it has been stopped. */
  listener: ((step: T) => void) | undefined;
}

export class Listeners<T> {
  /** It is replaced, never changed, so a step goes only to those subscribed when it happened. */
  #all: Subscription<T>[] = [];
  /** The steps of calls that listeners made, which wait for the step before them. */
  readonly #waiting: [T, Subscription<T>[]][] = [];
  #isDelivering = false;
  #errors: unknown[] | undefined;

  get isEmpty(): boolean {
    return this.#all.length === 0;
  }

  add(listener: (step: T) => void): () => void {
    const subscription: Subscription<T> = { listener };
    this.#all = [...this.#all, subscription];
    return () => {
      subscription.listener = undefined;
      this.#all = this.#all.filter(other => other !== subscription);
    };
  }

  /** Throws what the listeners threw, once all of them have been called. */
  deliver(step: T): void {
    if (this.#isDelivering) return void this.#waiting.push([step, this.#all]);
    this.#isDelivering = true;
    this.#notify(step, this.#all);
    if (this.#waiting.length) {
      // The loop also visits the steps that are added while it runs.
      for (const [next, subscriptions] of this.#waiting) this.#notify(next, subscriptions);
      this.#waiting.length = 0;
    }
    this.#isDelivering = false;

    const errors = this.#errors;
    if (!errors) return;
    this.#errors = undefined;
    throw errors.length > 1 ? new AggregateError(errors, 'Several listeners threw.') : errors[0];
  }

  #notify(step: T, subscriptions: Subscription<T>[]): void {
    for (const { listener } of subscriptions) {
      try {
        listener?.(step);
      } catch (error) {
        (this.#errors ??= []).push(error);
      }
    }
  }
}
