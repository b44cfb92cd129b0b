// The quickest way for objects: rows that all have the same few properties.
//
// A read by name is as fast as `row.price` where it has only ever seen one name, so each property
// has a read to itself. Once they had seen other names they would be slow for good, so they serve
// the first shape that comes in bulk, and no other.
import type { Row } from '../types.js';
import { desk } from './desk.js';
import { Kind, put, type Sheet } from './sheet.js';

type Names = [string, string, string, string, string, string, string, string];
const MOST_NAMES = 8;
const BULK = 1000;

let served: readonly string[] | undefined;

function isServed({ names, width, length }: Sheet): boolean {
  if (length < BULK || width === 0 || width > MOST_NAMES) return false;
  // A row that lacked such a property would seem to have it.
  if (names.some(name => name in Object.prototype)) return false;
  served ??= names.slice(0, width);
  return served.length === width && served.every((name, at) => name === names[at]);
}

/** Puts the rows that have just the sheet's fields, up to the first other, and says how many. */
export function putAlike(sheet: Sheet, rows: readonly unknown[], start: number): number {
  if (!isServed(sheet)) return 0;
  const { width, length } = sheet;
  let count = 0;
  desk.kinds.fill(Kind.Number, 0, width * length);
  try {
    count = putServed(sheet, rows, start, served as Names);
  } catch {
    // A row is null, or a getter threw. The general way meets that again.
  }
  for (let field = 0; field < width && count < length; field++) {
    desk.kinds.fill(Kind.Missing, field * length + count, (field + 1) * length);
  }
  return count;
}

/** As `put`, in a cell that is marked as a number already. False if the row may lack the value. */
const take = (({ kinds, values }) =>
  function (sheet: Sheet, field: number, cell: number, value: unknown): boolean {
    if (typeof value === 'number') {
      values[cell] = value;
    } else if (typeof value === 'string' && !sheet.isUnique[field]) {
      kinds[cell] = Kind.Text;
      values[cell] = sheet.dictionary.codes[value] ?? sheet.newCode(field, value);
    } else {
      put(sheet, field, cell, value);
    }
    return value !== undefined;
  })(desk);

function putServed(sheet: Sheet, rows: readonly unknown[], start: number, names: Names): number {
  const [a, b, c, d, e, f, g, h] = names;
  const width: number = names.length;
  const length = sheet.length | 0;
  for (let at = 0; at < length; at++) {
    const row = rows[start + at] as Row;
    if (row.constructor !== Object) return at;
    // A row with all of these properties, and as many in all, has no other.
    let properties = 0;
    for (const _ in row) properties++;
    const isAlike =
      properties === width &&
      take(sheet, 0, at, row[a]) &&
      (width < 2 || take(sheet, 1, at + length, row[b])) &&
      (width < 3 || take(sheet, 2, at + 2 * length, row[c])) &&
      (width < 4 || take(sheet, 3, at + 3 * length, row[d])) &&
      (width < 5 || take(sheet, 4, at + 4 * length, row[e])) &&
      (width < 6 || take(sheet, 5, at + 5 * length, row[f])) &&
      (width < 7 || take(sheet, 6, at + 6 * length, row[g])) &&
      (width < 8 || take(sheet, 7, at + 7 * length, row[h]));
    if (!isAlike) return at;
  }
  return length;
}
