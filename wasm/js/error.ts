// The package's only public error class.
import type { Diagnostic } from './types.js';

const BRAND = Symbol.for('tumblehop.error');

/**
 * All that tumblehop throws. Its `message` also shows the line with the place marked, and the hint.
 * @example
 * try {
 *   query('SELECT FROM');
 * } catch (error) {
 *   if (error instanceof TumblehopError) console.log(error.code, error.diagnostic.span);
 * }
 */
export class TumblehopError extends Error {
  /** The diagnostic's code. */
  readonly code: string;
  readonly diagnostic: Diagnostic;

  /** The whole `message` is by default the diagnostic's, with its hint. */
  constructor(diagnostic: Diagnostic, options?: { message?: string | undefined; cause?: unknown }) {
    const { message, hint } = diagnostic;
    super(options?.message ?? (hint ? `${message}\n  hint: ${hint}` : message), options);
    this.code = diagnostic.code;
    this.diagnostic = diagnostic;
  }

  static {
    Object.defineProperties(this.prototype, {
      name: { value: 'TumblehopError', writable: true, configurable: true },
      [BRAND]: { value: true },
    });
  }

  /**
   * A program may load both the ES module and the CommonJS one. `instanceof` accepts the errors of both.
   * @internal
   */
  static override [Symbol.hasInstance](value: unknown): value is TumblehopError {
    // A subclass inherits this method, and must not take every error for one of its own.
    if (this !== TumblehopError) return super[Symbol.hasInstance](value);
    return typeof value === 'object' && value !== null && BRAND in value;
  }
}
