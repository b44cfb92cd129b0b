// The base class of everything that wasm pulls data from, as `../../src/source.rs` calls it.
import { SourceStatus } from '../../generated/enums.js';
import type { Engine } from '../engine.js';
import { readError } from '../create-error.js';
import { pack } from '../packed-strings.js';

export abstract class Source {
  /** Its rows or bytes, if that is known. */
  size: number | undefined;
  /** How many of them have been read, in all passes. */
  consumed = 0;
  /** The message and hint of each warning so far, packed. */
  warnings = '';
  /** Whether wasm has found it without data since it was last waited for. */
  isStarved = false;

  constructor(
    protected readonly engine: Engine,
    readonly input: string,
  ) {}

  /** Stores an error for `lastError`, because nothing may be thrown through wasm. */
  protected fail(cause: unknown): SourceStatus.Error {
    const error = readError(this.input, cause, 'data', this.input);
    this.engine.lastSourceError = { error, quoted: error.diagnostic.message };
    return SourceStatus.Error;
  }

  /** Adds a warning, unless it has been added already. */
  warn(message: string, hint: string): void {
    const warning = pack([message, hint]);
    if (!this.warnings.includes(warning)) this.warnings += warning;
  }

  lastError(): string {
    const { code, message, hint = '' } = this.engine.lastSourceError!.error.diagnostic;
    return pack([code, message, hint, this.input]);
  }

  /** Resolves when it is worth reading again, after `Waiting` or `Paused`. */
  async wait(): Promise<void> {}

  /** Releases its resources, and ends a `wait`. */
  close(): void {}
}

/** Resolves when any of the sources that wasm waits for is worth reading again. */
export function waitForAny(sources: readonly Source[]): Promise<void> {
  const starved = sources.filter(source => source.isStarved);
  for (const source of starved) source.isStarved = false;
  return Promise.race(starved.map(source => source.wait()));
}
