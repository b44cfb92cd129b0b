// What wasm pulls data from. Its other half is `../../src/source.rs`.
import type { Engine } from '../engine.js';
import { readingFailed } from '../faults.js';
import { pack } from '../texts.js';

/** What a source answers when it has no count to give. */
export const enum Flow {
  Fault = -1,
  Waiting = -2,
  Paused = -3,
  End = -4,
}

export abstract class Source {
  /** Its rows or bytes, if that is known. */
  size: number | undefined;
  /** How many of them have been read, in all passes. */
  taken = 0;
  /** The message and hint of each warning so far, packed. */
  warnings = '';
  /** Whether wasm has asked it in vain since it was last waited for. */
  isStarved = false;

  constructor(
    protected readonly engine: Engine,
    readonly input: string,
  ) {}

  /** Keeps an error for `fault`, because nothing may be thrown through wasm. */
  protected fail(cause: unknown): Flow.Fault {
    this.engine.lastFault = readingFailed(this.input, cause, 'data', this.input);
    return Flow.Fault;
  }

  /** Each warning is given once. */
  warn(message: string, hint: string): void {
    const warning = pack([message, hint]);
    if (!this.warnings.includes(warning)) this.warnings += warning;
  }

  fault(): string {
    const { code, message, hint = '' } = this.engine.lastFault!.diagnostic;
    return pack([code, message, hint, this.input]);
  }

  /** Resolves when it is worth reading again, after `Waiting` or `Paused`. */
  async wait(): Promise<void> {}

  /** Lets go of whatever it has open, and ends a `wait`. */
  close(): void {}
}

/** Resolves when any of the sources that wasm waits for is worth reading again. */
export function waitForAny(sources: readonly Source[]): Promise<void> {
  const starved = sources.filter(source => source.isStarved);
  for (const source of starved) source.isStarved = false;
  return Promise.race(starved.map(source => source.wait()));
}
