// Assigns dense ids to the keys of the caller's rows, in the order in which they first appear.
import { isDate, isObject, tagOf } from '../inspect.js';

export class Keys {
  /** For each row, its key's position in `values`. */
  readonly numbers: number[] = [];
  readonly values: unknown[];
  readonly #keys = new Numbering();
  readonly #identities = new Numbering();
  readonly #composites = new Map<string, object>();

  /** Without a key, all rows share one, which is there even if there are no rows. */
  constructor(isKeyed: boolean) {
    this.values = isKeyed ? [] : [undefined];
  }

  add(value: unknown): void {
    const key = isObject(value) ? this.#byContent(value) : (value ?? null);
    const number = this.#keys.of(key);
    this.numbers.push(number);
    if (number === this.values.length) this.values.push(key);
  }

  #byContent(key: object): object {
    const content = canonicalText(key, this.#identities);
    return this.#composites.get(content) ?? (this.#composites.set(content, key), key);
  }
}

class Numbering {
  readonly #numbers = new Map<unknown, number>();

  of(value: unknown): number {
    let number = this.#numbers.get(value);
    if (number === undefined) this.#numbers.set(value, (number = this.#numbers.size));
    return number;
  }
}

/** Text that is equal for dates, arrays and plain objects with equal content. */
function canonicalText(value: unknown, identities: Numbering): string {
  if (isDate(value)) return `@${value.getTime()}`;
  if (Array.isArray(value)) return `[${value.map(item => canonicalText(item, identities))}]`;
  const isPlain = tagOf(value) === 'Object' && (value as object).constructor?.name === 'Object';
  if (!isPlain) return String(identities.of(value ?? null));
  const entries = Object.entries(value as object).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${canonicalText(entries, identities)}}`;
}
