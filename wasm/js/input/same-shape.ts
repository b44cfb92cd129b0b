// The fast path for row objects: plain objects that have exactly the batch's fields, in order.
//
// It keeps no state, and reads with `for…in`, which V8 serves from each shape's enum cache. A read
// by name would be faster for the first shape in a process, but slower for every later one.
import { Kind } from '../../generated/enums.js';
import type { Row } from '../types.js';
import { writeValue, type BatchBuilder } from './batch-builder.js';
import { staging } from './staging.js';

/** Writes rows from `start` up to the first of another shape, and returns how many it wrote. */
export function writeSameShapeRows(
  builder: BatchBuilder,
  rows: readonly unknown[],
  start: number,
): number {
  const { width, length } = builder;
  if (width === 0) return 0;
  let count = 0;
  // Most cells are numbers, which then need only their value written.
  staging.kinds.fill(Kind.Number, 0, width * length);
  try {
    count = writeRows(builder, rows, start, countPlainObjects(rows, start, length));
  } catch {
    // A getter threw. The general path reads these rows again, and reports it.
  }
  for (let field = 0; field < width && count < length; field++) {
    staging.kinds.fill(Kind.Missing, field * length + count, (field + 1) * length);
  }
  return count;
}

/** In a loop of its own, the cache misses of many rows overlap. */
function countPlainObjects(rows: readonly unknown[], start: number, maxCount: number): number {
  let count = 0;
  while (count < maxCount && (rows[start + count] as Row | null)?.constructor === Object) count++;
  return count;
}

/** It closes over the arrays for the same reason as `writeValue`. */
const writeRows = (({ kinds, values }) =>
  function (builder: BatchBuilder, rows: readonly unknown[], start: number, count: number): number {
    const { names, isHighCardinality } = builder;
    const { codes } = builder.dictionary;
    const width = builder.width | 0;
    const length = builder.length | 0;
    for (let at = 0; at < count; at++) {
      const row = rows[start + at] as Row;
      let field = 0;
      let cell = at;
      for (const name in row) {
        if (field === width || names[field] !== name) return at;
        const value = row[name];
        if (typeof value === 'number') {
          values[cell] = value;
        } else if (typeof value === 'string' && !isHighCardinality[field]) {
          kinds[cell] = Kind.Text;
          values[cell] = codes[value] ?? builder.newCode(field, value);
        } else {
          writeValue(builder, field, cell, value);
        }
        // `| 0` spares the checks for overflow.
        field = (field + 1) | 0;
        cell = (cell + length) | 0;
      }
      if (field !== width) return at;
    }
    return count;
  })(staging);
