// The encoded rows behind tables. The tables that are read from one live output share a store, so
// a read encodes and builds only the rows that have changed, and the others keep their identity.
import { unpack } from '../packed-strings.js';
import type { Row } from '../types.js';
import type { RowDecoder } from './rows.js';
import type { RawTable } from './values.js';

/** What `../../src/edits.rs` returns. Without the lists, the table is the whole result. */
export type RawEdits =
  | [whole: RawTable]
  | [added: RawTable, removed: Uint32Array, positions: Uint32Array, movedFrom: Uint32Array];

const NOT_MOVED = 2 ** 32 - 1;
const MIN_CAPACITY = 64;

/** Rows by slot. They are only ever added, so a table that was read earlier stays as it was. */
export class RowStore {
  /** Its `length` is the store's capacity, and so the distance between two columns. */
  readonly raw: RawTable;
  readonly decoder: RowDecoder;
  #used: number;
  #texts: string[] | undefined;
  /** The objects that have been built so far. */
  #rows: (Row | undefined)[] | undefined;

  constructor(raw: RawTable, decoder: RowDecoder, used = raw.length) {
    this.raw = raw;
    this.decoder = decoder;
    this.#used = used;
  }

  get texts(): string[] {
    return (this.#texts ??= unpack(this.raw.texts));
  }

  newRow(slot: number): Row {
    return this.decoder.make(this.raw.values, slot, this.raw.length, this.texts);
  }

  /** The same object for a slot at every call. */
  sharedRows(slots: Uint32Array): Row[] {
    const built = (this.#rows ??= new Array<Row | undefined>(this.raw.length));
    const rows = new Array<Row>(slots.length);
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at]!;
      rows[at] = built[slot] ??= this.newRow(slot);
    }
    return rows;
  }

  /** One column's encoded values, at `slots` or else at all. */
  column(position: number, slots: Uint32Array | undefined): Float64Array {
    const { values, length } = this.raw;
    const all = values.subarray(position * length, (position + 1) * length);
    if (!slots) return all;
    const column = new Float64Array(slots.length);
    for (let at = 0; at < slots.length; at++) column[at] = all[slots[at]!]!;
    return column;
  }

  /** One value, with text in place of its number in the dictionary. */
  cell(slot: number, column: number): number | string {
    const value = this.raw.values[column * this.raw.length + slot]!;
    return this.decoder.decoders[column]!.isText(value) ? this.texts[value | 0]! : value;
  }

  hasRoomFor(rows: number): boolean {
    return this.#used + rows <= this.raw.length;
  }

  /** Copies a row of another store, and returns its slot. */
  add(from: RowStore, slot: number): number {
    const { columns, values, length } = this.raw;
    for (let column = 0; column < columns.length; column++) {
      const cell = from.cell(slot, column);
      values[column * length + this.#used] =
        typeof cell === 'string' ? this.texts.push(cell) - 0.5 : cell;
    }
    const row = from.#rows?.[slot];
    if (row) (this.#rows ??= new Array<Row | undefined>(this.raw.length))[this.#used] = row;
    return this.#used++;
  }

  /** A store of only the rows at `slots`, from slot 0, with room for at least `more`. */
  compacted(slots: Uint32Array, more: number): RowStore {
    const length = Math.max(MIN_CAPACITY, 2 * slots.length + more);
    const values = new Float64Array(length * this.raw.columns.length);
    const store = new RowStore({ ...this.raw, length, values, texts: '' }, this.decoder, 0);
    for (const slot of slots) store.add(this, slot);
    return store;
  }
}

/** A result: some of a store's rows, in order. Without `slots` it is all of them. */
export interface Selection {
  store: RowStore;
  slots?: Uint32Array;
}

function firstSlots(count: number): Uint32Array {
  const slots = new Uint32Array(count);
  for (let slot = 0; slot < count; slot++) slots[slot] = slot;
  return slots;
}

export const selectAll = (store: RowStore) => ({ store, slots: firstSlots(store.raw.length) });

export function applyEdits(
  last: Required<Selection>,
  [raw, removed, positions, movedFrom]: Extract<RawEdits, { length: 4 }>,
): Required<Selection> {
  if (!removed.length && !positions.length) return last;
  const added = new RowStore(raw, last.store.decoder);
  const isFull = !last.store.hasRoomFor(raw.length);
  const store = isFull ? last.store.compacted(last.slots, raw.length) : last.store;
  const before = isFull ? firstSlots(last.slots.length) : last.slots;
  const slots = new Uint32Array(before.length - removed.length + raw.length);
  let [from, to, nextRemoved] = [0, 0, 0];
  const keepUntil = (end: number) => {
    while (to < end) {
      while (removed[nextRemoved] === from) [from, nextRemoved] = [from + 1, nextRemoved + 1];
      const count = Math.min(end - to, (removed[nextRemoved] ?? Infinity) - from);
      slots.set(before.subarray(from, (from += count)), to);
      to += count;
    }
  };
  positions.forEach((position, row) => {
    keepUntil(position);
    const moved = movedFrom[row]!;
    slots[to++] = moved === NOT_MOVED ? store.add(added, row) : before[moved]!;
  });
  keepUntil(slots.length);
  return { store, slots };
}

/** Whether two results with the same columns have equal rows in the same order. */
export function areEqual(a: Required<Selection>, b: Required<Selection>): boolean {
  const isEqualAt = (slot: number, at: number) =>
    (a.store === b.store && slot === b.slots[at]) ||
    a.store.raw.columns.every((_, column) =>
      Object.is(a.store.cell(slot, column), b.store.cell(b.slots[at]!, column)),
    );
  return a === b || (a.slots.length === b.slots.length && a.slots.every(isEqualAt));
}
