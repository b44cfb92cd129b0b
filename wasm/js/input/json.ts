// Serialises a row's nested objects and arrays as JSON.
import { MAX_UNSENT_UNITS } from './dictionary.js';

/** Thrown for JSON that is too long to be sent to wasm. */
export const TOO_LONG = Symbol();

/** Stops early, since arrays that hold one another twice could take for ever. */
export function toJSON(value: object): string {
  let length = 0;
  const replace = (_: string, part: unknown) => {
    // Any part takes a character and a comma at least.
    length += 2 + (typeof part === 'string' ? part.length : 0);
    if (length > MAX_UNSENT_UNITS) throw TOO_LONG;
    return keepCollections(part);
  };
  return JSON.stringify(value, replace) ?? 'null';
}

/** Left alone, `JSON.stringify` throws on a bigint and gives `{}` for a Map or a Set. */
function keepCollections(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Set) return [...value];
  return value instanceof Map ? Object.fromEntries(value) : value;
}
