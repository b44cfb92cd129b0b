// The state of live windows: the caller's rows, which wasm (`../../windows/src/live.rs`) knows by slot.
import type { LiveAssigner } from '../../generated/engine.js';
import { RowFate } from '../../generated/enums.js';
import type { Engine } from '../engine.js';
import { createError } from '../create-error.js';
import { sortByTime } from './collector.js';
import type { Key } from './keys.js';
import type { LiveFill } from './live-fill.js';
import type { RowReader } from './rows.js';
import type { RowWindow } from './types.js';

interface Parts {
  engine: Engine;
  assigner: LiveAssigner;
  reader: RowReader;
  fill: LiveFill | undefined;
  present(bound: number): unknown;
  /** Whether wasm gives a window's rows in order of arrival, and not of time. */
  needsSort: boolean;
}

type Window = RowWindow<unknown, unknown, never>;
type RawWindow = RowWindow<unknown, Key, number>;

export class OpenWindows {
  readonly #parts: Parts;
  #rows: unknown[] = [];
  #times: number[] = [];
  #freeSlots: number[] = [];
  #hasEnded = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  push(given: unknown): { closed: Window[]; late: unknown[] } {
    const { engine, assigner, reader, fill } = this.#parts;
    const { rows, times, keys } = reader.read(given);
    this.#expectOpen();
    const slots = keys.map((_, at) => this.#hold(rows[at], times[at]!));
    const fates = engine.call(() => assigner.push(times, keys, slots));
    const late: unknown[] = [];
    fates.forEach((fate, at) => {
      const key = reader.keys.get(keys[at]!);
      if (fate === RowFate.Held) key.heldRows++;
      else this.#release(slots[at]!);
      if (fate === RowFate.Late) late.push(rows[at]);
      else if (fill) {
        fill.see(times[at]!);
        // It goes on getting empty windows.
        key.isKept = true;
      }
    });
    for (const id of keys) reader.keys.forgetIfUnused(id);
    return { closed: this.#takeClosed(assigner.watermark()), late };
  }

  /** Infinity ends the input. */
  advance(watermark: number): { closed: Window[]; late: unknown[] } {
    this.#expectOpen();
    const { assigner } = this.#parts;
    assigner.advance(watermark);
    const closed = this.#takeClosed(Math.max(watermark, assigner.watermark()));
    if (watermark === Infinity) this.#end();
    return { closed, late: [] };
  }

  current(): Window[] {
    if (this.#hasEnded) return [];
    const { engine, assigner } = this.#parts;
    return engine.call(() => this.#finish(this.#decode(assigner.current(), false), Infinity));
  }

  #expectOpen(): void {
    if (!this.#hasEnded) return;
    throw createError('closed', 'These windows have ended.', { hint: 'Call liveWindows again.' });
  }

  #end(): void {
    this.#hasEnded = true;
    [this.#rows, this.#times, this.#freeSlots] = [[], [], []];
    this.#parts.engine.free(this.#parts.assigner);
  }

  #hold(row: unknown, time: number): number {
    const slot = this.#freeSlots.pop() ?? this.#rows.length;
    this.#rows[slot] = row;
    this.#times[slot] = time;
    return slot;
  }

  #release(slot: number): void {
    this.#rows[slot] = undefined;
    this.#freeSlots.push(slot);
  }

  /** A `limit` error loses windows, so it ends the input. */
  #takeClosed(watermark: number): Window[] {
    const { engine, assigner, fill } = this.#parts;
    try {
      const take = () => this.#finish(this.#decode(assigner.takeClosed(), true), watermark);
      const closed = engine.call(take);
      if (fill) fill.filledUntil = watermark;
      return closed;
    } catch (error) {
      this.#end();
      throw error;
    }
  }

  #decode(encoded: Float64Array, evicts: boolean): RawWindow[] {
    const { reader, needsSort } = this.#parts;
    const windows: RawWindow[] = [];
    for (let at = 0; at < encoded.length;) {
      const key = reader.keys.get(encoded[at++]!);
      const [start, end, evicted] = [encoded[at++]!, encoded[at++]!, encoded[at++]!];
      const slots = new Array<number>(encoded[at++]!);
      for (let row = 0; row < slots.length; row++) slots[row] = encoded[at++]! | 0;
      if (needsSort) sortByTime(slots, this.#times);
      windows.push({ start, end, key, rows: slots.map(slot => this.#rows[slot]) });
      if (!evicts) continue;
      for (let row = 0; row < evicted; row++) this.#release(slots[row]!);
      key.heldRows -= evicted;
      reader.keys.forgetIfUnused(key.id);
    }
    return windows;
  }

  /** Fills, and sorts as the functions for arrays do. */
  #finish(windows: RawWindow[], watermark: number): Window[] {
    const { reader, fill, present } = this.#parts;
    const empty = fill?.windows(watermark, reader.keys.count) ?? [];
    if (empty.length) {
      const taken = new Set(windows.map(({ key, end }) => `${key.id} ${end}`));
      for (const key of reader.keys.all()) {
        for (const [start, end] of empty) {
          if (!taken.has(`${key.id} ${end}`)) windows.push({ start, end, key, rows: [] });
        }
      }
    }
    windows.sort((a, b) => a.start - b.start || a.end - b.end || a.key.rank - b.key.rank);
    return windows.map(({ start, end, key, rows }) => ({
      start: present(start) as never,
      end: present(end) as never,
      key: key.value,
      rows,
    }));
  }
}
