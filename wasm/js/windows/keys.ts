// Assigns dense ids to the keys of the caller's rows. The id of a forgotten key is used again.
import { isDate, isObject, tagOf } from '../inspect.js';
import { packOne } from '../packed-strings.js';

export interface Key {
  id: number;
  value: unknown;
  /** Rises in the order in which keys first appear. */
  rank: number;
  /** How many of its rows live windows hold. */
  heldRows: number;
  /** Whether to remember it even without rows. */
  isKept?: boolean;
  /** The text by which an object is found. */
  content?: string;
}

export class Keys {
  readonly #byId: (Key | undefined)[] = [];
  readonly #freeIds: number[] = [];
  readonly #primitives = new Map<unknown, Key>();
  readonly #objects = new Map<string, Key>();
  readonly #identities = new Identities();
  #nextRank = 0;

  /** Without a key, all rows share one, which is there even if there are no rows. */
  constructor(readonly isKeyed: boolean) {
    if (!isKeyed) this.#add(undefined);
  }

  idOf(value: unknown): number {
    if (!this.isKeyed) return 0;
    if (!isObject(value)) {
      let key = this.#primitives.get((value ??= null));
      if (!key) this.#primitives.set(value, (key = this.#add(value)));
      return key.id;
    }
    const content = canonicalText(value, this.#identities);
    let key = this.#objects.get(content);
    if (!key) this.#objects.set(content, (key = Object.assign(this.#add(value), { content })));
    return key.id;
  }

  #add(value: unknown): Key {
    const id = this.#freeIds.pop() ?? this.#byId.length;
    return (this.#byId[id] = { id, value, rank: this.#nextRank++, heldRows: 0 });
  }

  get(id: number): Key {
    return this.#byId[id]!;
  }

  get count(): number {
    return this.#byId.length - this.#freeIds.length;
  }

  all(): Key[] {
    return this.#byId.filter(key => key !== undefined);
  }

  forgetIfUnused(id: number): void {
    const key = this.#byId[id];
    if (!key || key.heldRows || key.isKept || !this.isKeyed) return;
    if (key.content === undefined) this.#primitives.delete(key.value);
    else this.#objects.delete(key.content);
    this.#byId[id] = undefined;
    this.#freeIds.push(id);
  }
}

/** Numbers the values that are equal only to themselves. */
class Identities {
  readonly #objects = new WeakMap<object, number>();
  readonly #symbols = new Map<unknown, number>();
  #count = 0;

  of(value: object): number {
    const numbers = typeof value === 'symbol' ? this.#symbols : this.#objects;
    if (!numbers.has(value)) numbers.set(value, this.#count++);
    return numbers.get(value)!;
  }
}

/** Text that is equal for dates, arrays and plain objects with equal content. */
function canonicalText(value: unknown, identities: Identities): string {
  if (typeof value === 'string') return packOne(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (value == null || typeof value === 'number' || typeof value === 'boolean') {
    return String(value ?? null);
  }
  if (Array.isArray(value)) return `[${value.map(item => canonicalText(item, identities))}]`;
  if (isDate(value)) return `@${value.getTime()}`;
  const isPlain = tagOf(value) === 'Object' && value.constructor?.name === 'Object';
  if (!isPlain) return `#${identities.of(value)}`;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${canonicalText(entries, identities)}}`;
}
