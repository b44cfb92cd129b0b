// Tests and describes values that come from the caller.

/** The built-in kind of a value. Unlike `instanceof`, it works across frames and test sandboxes. */
export const tagOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

export const isDate = (value: unknown): value is Date =>
  value instanceof Date || tagOf(value) === 'Date';

export const isObject = (value: unknown): value is Record<PropertyKey, unknown> =>
  typeof value === 'object' && value !== null;

const MAX_SHOWN_LENGTH = 200;

export function describe(value: unknown): string {
  if (typeof value === 'string') {
    return JSON.stringify(
      value.length > MAX_SHOWN_LENGTH ? `${value.slice(0, MAX_SHOWN_LENGTH)}…` : value,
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
export function joinWords(words: readonly string[], last = 'or'): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} ${last} ${words.at(-1)}` : `${words}`;
}
