// Formats a result as text. The core does the formatting, so that each value has one text form.
import type { Printer } from '../../generated/engine.js';
import { withOneShotEngine } from '../engine.js';
import { pack } from '../packed-strings.js';
import type { ValueDecoder, RawTable } from './values.js';

/** A batch ends at this many rows, or once it has this many UTF-16 units of text. */
const BATCH_ROWS = 8192;
const BATCH_TEXT_UNITS = 1 << 23;

/**
 * Copies the rows into wasm a batch at a time, which bounds the memory that it needs, and yields
 * what `format` makes of each. An empty table is one empty batch.
 */
export function* printInBatches<T>(
  table: RawTable,
  decoders: readonly ValueDecoder[],
  dictionary: readonly string[],
  format: (printer: Printer, isFirst: boolean) => T,
): Iterable<T> {
  const { columns, length, values } = table;
  const names = pack(columns.map(({ name }) => name));
  const types = new Uint8Array(columns.flatMap(({ type }) => type));
  let start = 0;
  do {
    const count = batchLength(table, decoders, dictionary, start);
    const batch = new Float64Array(count * columns.length);
    const texts: string[] = [];
    for (const [column, decoder] of decoders.entries()) {
      for (let at = 0; at < count; at++) {
        const value = values[column * length + start + at]!;
        const text = decoder.isText(value) ? dictionary[value | 0] : undefined;
        // Text is encoded again, with a dictionary of only this batch's texts.
        batch[column * count + at] = text === undefined ? value : texts.push(text) - 0.5;
      }
    }
    yield withOneShotEngine(wasm =>
      format(new wasm.Printer(names, types, count, batch, pack(texts)), start === 0),
    );
    start += count;
  } while (start < length);
}

function batchLength(
  { length, values }: RawTable,
  decoders: readonly ValueDecoder[],
  dictionary: readonly string[],
  start: number,
): number {
  const maxCount = Math.min(BATCH_ROWS, length - start);
  let count = 0;
  for (let units = 0; count < maxCount && units < BATCH_TEXT_UNITS; count++) {
    decoders.forEach((decoder, column) => {
      const value = values[column * length + start + count]!;
      if (decoder.isText(value)) units += dictionary[value | 0]!.length;
    });
  }
  return count;
}
