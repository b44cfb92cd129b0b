// The iterator of `for await` over a pipeline: a queue of the steps that its loop has yet to take.
import { createError } from '../create-error.js';
import type { Diagnostic } from '../types.js';
import type { Step } from './types.js';

/** How many unread steps make `feed` wait, draw a warning, and stop the reader. */
const BACKLOG = { waits: 16, warns: 10_000, fails: 1_000_000 };
const BACKLOG_HINT =
  'Write with feed, which waits for the loop, or await between writes. A listener of subscribe needs no buffer.';

const DONE = { done: true, value: undefined } as const;

interface Request {
  resolve(result: IteratorResult<Step>): void;
  reject(error: unknown): void;
}

export class StepReader implements AsyncIterableIterator<Step> {
  /** Steps are added to `#incoming`, and taken from the end of `#outgoing`, which is reversed. */
  #incoming: Step[] = [];
  #outgoing: Step[] = [];
  readonly #requests: Request[] = [];
  #ending: { error?: unknown } | undefined;
  #hasWarned = false;
  readonly #onChange: () => void;

  /** `onChange` is called when it is no longer behind, or has finished. */
  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get #backlog(): number {
    return this.#incoming.length + this.#outgoing.length;
  }

  get isBehind(): boolean {
    return this.#backlog >= BACKLOG.waits;
  }

  get isFinished(): boolean {
    return this.#ending !== undefined;
  }

  push(step: Step): void {
    const request = this.#requests.shift();
    if (request) return request.resolve({ done: false, value: step });
    this.#incoming.push(step);
    const message = `A for await loop is ${this.#backlog} steps behind the pipeline`;
    if (this.#backlog === BACKLOG.fails) {
      [this.#incoming, this.#outgoing] = [[], []];
      this.finish(createError('limit', `${message}, and was stopped.`, { hint: BACKLOG_HINT }));
    } else if (this.#backlog === BACKLOG.warns && !this.#hasWarned) {
      this.#hasWarned = true;
      const warning: Diagnostic = {
        severity: 'warning',
        code: 'unbounded',
        message: `${message}, and they are all kept for it.`,
        hint: BACKLOG_HINT,
      };
      step.warnings.push(warning);
      // The writer may ignore its steps, and the loop will see this one much later.
      console.warn(`tumblehop: ${warning.message} ${warning.hint}`);
    }
  }

  /** The loop still gets the steps that are queued, and then ends or throws `error`. */
  finish(error?: unknown): void {
    this.#ending ??= { error };
    for (const { resolve, reject } of this.#requests.splice(0)) this.next().then(resolve, reject);
    this.#onChange();
  }

  next(): Promise<IteratorResult<Step>> {
    if (!this.#outgoing.length) [this.#incoming, this.#outgoing] = [[], this.#incoming.reverse()];
    const value = this.#outgoing.pop();
    if (value) {
      if (this.#backlog === BACKLOG.waits - 1) this.#onChange();
      return Promise.resolve({ done: false, value });
    }
    if (!this.#ending) {
      return new Promise((resolve, reject) => this.#requests.push({ resolve, reject }));
    }
    const { error } = this.#ending;
    this.#ending = {};
    return error ? Promise.reject(error) : Promise.resolve(DONE);
  }

  async return(): Promise<IteratorResult<Step>> {
    [this.#incoming, this.#outgoing, this.#ending] = [[], [], {}];
    this.finish();
    return DONE;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
