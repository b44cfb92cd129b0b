// Makes the errors that are found on this side of the binding, and names the values in them.
import { TumblehopError } from './error.js';

interface Details {
  hint?: string | undefined;
  input?: string | undefined;
  cause?: unknown;
}

export function fault(code: string, message: string, details: Details = {}): TumblehopError {
  const { hint, input, cause } = details;
  return new TumblehopError(
    { severity: 'error', code, message, ...(hint && { hint }), ...(input && { input }) },
    cause === undefined ? undefined : { cause },
  );
}

export function wrongArgument(name: string, wanted: string, value: unknown, hint?: string) {
  return fault('argument', `${name} must be ${wanted}, but it is ${describe(value)}.`, { hint });
}

export function expectText(name: string, value: unknown): string {
  if (typeof value !== 'string') throw wrongArgument(name, 'a string', value);
  return value;
}

/** Runs the caller's own code, such as a getter, and names it if it throws. */
export function attempt<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    throw readingFailed(what, cause, 'argument');
  }
}

export function readingFailed(what: string, cause: unknown, code: string, input?: string) {
  if (cause instanceof TumblehopError) return cause;
  return fault(code, `Reading ${what} threw ${describeThrown(cause)}.`, { cause, input });
}

/** The built-in kind of a value. Unlike `instanceof`, it holds across frames and test sandboxes. */
export const tagOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

export const isDate = (value: unknown): value is Date =>
  value instanceof Date || tagOf(value) === 'Date';

export const isObject = (value: unknown): value is Record<PropertyKey, unknown> =>
  typeof value === 'object' && value !== null;

const LONGEST_SHOWN = 200;

export function describe(value: unknown): string {
  if (typeof value === 'string') {
    return JSON.stringify(
      value.length > LONGEST_SHOWN ? `${value.slice(0, LONGEST_SHOWN)}…` : value,
    );
  }
  if (typeof value === 'symbol' || typeof value === 'function') return `a ${typeof value}`;
  if (!isObject(value)) return String(value);
  if (isDate(value)) return Number.isNaN(value.getTime()) ? 'an Invalid Date' : value.toISOString();
  const tag = tagOf(value).replace(/^(Object|Array)$/, word => word.toLowerCase());
  return `${/^[aeio]/i.test(tag) ? 'an' : 'a'} ${tag}`;
}

export function describeThrown(thrown: unknown): string {
  return describe(isObject(thrown) && typeof thrown.message === 'string' ? thrown.message : thrown);
}

/** `a`, `a or b`, `a, b or c`. */
export function list(words: readonly string[], last = 'or'): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} ${last} ${words.at(-1)}` : `${words}`;
}
