// Creates the errors that are detected in JavaScript, as opposed to those that wasm reports.
import { TumblehopError } from './error.js';
import { describe, describeThrown } from './inspect.js';

interface Details {
  hint?: string | undefined;
  input?: string | undefined;
  cause?: unknown;
}

export function createError(code: string, message: string, details: Details = {}): TumblehopError {
  const { hint, input, cause } = details;
  return new TumblehopError(
    { severity: 'error', code, message, ...(hint && { hint }), ...(input && { input }) },
    cause === undefined ? undefined : { cause },
  );
}

export function argumentError(name: string, wanted: string, value: unknown, hint?: string) {
  return createError('argument', `${name} must be ${wanted}, but it is ${describe(value)}.`, {
    hint,
  });
}

export function expectString(name: string, value: unknown): string {
  if (typeof value !== 'string') throw argumentError(name, 'a string', value);
  return value;
}

/** Runs the caller's own code, such as a getter, and wraps what it throws in an error. */
export function guardRead<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    throw readError(what, cause, 'argument');
  }
}

/** Wraps what was thrown while the caller's data was read, unless it is one of our errors. */
export function readError(what: string, cause: unknown, code: string, input?: string) {
  if (cause instanceof TumblehopError) return cause;
  return createError(code, `Reading ${what} threw ${describeThrown(cause)}.`, { cause, input });
}
