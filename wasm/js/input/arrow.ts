// Reads an Arrow table or record batch by its shape, which apache-arrow and Flechette share.
import { withOneShotEngine } from '../engine.js';
import { isObject } from '../inspect.js';
import { pack } from '../packed-strings.js';
import type { ArrowTable } from '../types.js';
import { isValidAt, readerOf, type ArrowColumn, type ColumnReader } from './arrow-types.js';
import { ChunkList } from './chunk-list.js';
import type { Vector, RecordBatch } from './vectors.js';

export const isArrowTable = (value: Record<PropertyKey, unknown>): boolean =>
  typeof value.getChildAt === 'function' && isObject(value.schema);

export function fromArrow(table: ArrowTable): RecordBatch {
  const written = table.schema.fields.map(({ name }) => name);
  const areDistinct = new Set(written).size === written.length;
  const names = areDistinct
    ? written
    : withOneShotEngine(wasm => wasm.distinctNames(pack(written)));
  const vectors = names.map((name, index): Vector => {
    const column = table.getChildAt(index) as ArrowColumn;
    const reader = readerOf(column);
    const { numbers, strings, hostType } = reader;
    const repeatedName = name === written[index] ? undefined : written[index] || undefined;
    return { name, repeatedName, piece: rangeReader(column, reader), numbers, strings, hostType };
  });
  return { length: table.numRows, vectors };
}

function rangeReader(column: ArrowColumn, { read, isDirect }: ColumnReader): Vector['piece'] {
  const chunks = new ChunkList(column.data);
  return (start, end) => {
    const values: unknown[] = [];
    for (let row = start; row < end;) {
      const [chunk, first] = chunks.find(row);
      const last = Math.min(chunk.length, first + end - row);
      if (isDirect && !chunk.nullCount && last - first === end - start)
        return [chunk.values, first];
      for (let at = first; at < last; at++, row++) {
        values.push(isValidAt(chunk, at) ? read(chunk, at, row) : null);
      }
    }
    return [values, 0];
  };
}
