// The quickest way for objects: rows that all have the same few properties, in the same order.
//
// A read by name is as fast as `row.price` where it has only ever seen one name, so each property
// has a read to itself. Once they had seen other names they would be slow for good, so they serve
// the first shape that comes in bulk, and no other.
import type { Row } from '../types.js';
import { put, type Sheet } from './sheet.js';

type Names = [string, string, string, string, string, string, string, string];
const MOST_NAMES = 8;
const BULK = 1000;

let served: readonly string[] | undefined;

/** Puts the rows that have just the sheet's fields, up to the first other, and says how many. */
export function putAlike(sheet: Sheet, rows: readonly unknown[], start: number): number {
  const { names, width, length } = sheet;
  if (length < BULK || width === 0 || width > MOST_NAMES) return 0;
  served ??= names.slice(0, width);
  const isServed = served.length === width && served.every((name, at) => name === names[at]);
  try {
    return isServed ? putServed(sheet, rows, start, served as Names) : 0;
  } catch {
    // A row is null, or a getter threw. The general way meets that again.
    return 0;
  }
}

function putServed(sheet: Sheet, rows: readonly unknown[], start: number, names: Names): number {
  const [a, b, c, d, e, f, g, h] = names;
  const width: number = names.length;
  const length = sheet.length | 0;
  for (let at = 0; at < length; at++) {
    const row = rows[start + at] as Row;
    if (row.constructor !== Object) return at;
    let field = 0;
    for (const name in row) if (names[field++] !== name) return at;
    if (field < width) return at;
    put(sheet, 0, at, row[a]);
    if (width > 1) put(sheet, 1, at + length, row[b]);
    if (width > 2) put(sheet, 2, at + 2 * length, row[c]);
    if (width > 3) put(sheet, 3, at + 3 * length, row[d]);
    if (width > 4) put(sheet, 4, at + 4 * length, row[e]);
    if (width > 5) put(sheet, 5, at + 5 * length, row[f]);
    if (width > 6) put(sheet, 6, at + 6 * length, row[g]);
    if (width > 7) put(sheet, 7, at + 7 * length, row[h]);
  }
  return length;
}
