// Puts rows that are objects on a sheet.
import { describe, describeThrown, fault, isObject, tagOf } from '../faults.js';
import { pack } from '../texts.js';
import type { Row } from '../types.js';
import { putAlike } from './alike.js';
import { isBatch } from './batches.js';
import { put, type Sheet } from './sheet.js';

interface Policy {
  readonly input: string;
  readonly rejectBadRows: boolean;
  readonly skipped: number;
}

export function putObjects(sheet: Sheet, rows: readonly unknown[], start: number, policy: Policy) {
  let at = putAlike(sheet, rows, start);
  for (; (at = putPlain(sheet, rows, start, at)) < sheet.length; at++) {
    putUnusual(sheet, rows[start + at], start, at, policy);
  }
}

/** Puts plain objects from `at` on, and returns the position of the first row that is none. */
function putPlain(sheet: Sheet, rows: readonly unknown[], start: number, at: number): number {
  const { names, length } = sheet;
  try {
    for (; at < length; at++) {
      const row = rows[start + at] as Row;
      if (row.constructor !== Object) break;
      let field = 0;
      // Without generated code, `for…in` is the one fast way to read properties of any name.
      for (const name in row) {
        if (field >= sheet.width || names[field] !== name) field = sheet.field(name);
        put(sheet, field, field * length + at, row[name]);
        field++;
      }
    }
  } catch {
    // The row is null, or a getter threw. The careful way meets that again, and says so.
  }
  return at;
}

const NOT_ROWS = /Array|^(Date|Promise|Set|Blob|File)$/;

export const isRow = (value: unknown): value is Row =>
  isObject(value) && !NOT_ROWS.test(tagOf(value));

/** The careful way, for instances of classes, getters that throw and what is no row at all. */
function putUnusual(sheet: Sheet, given: unknown, start: number, at: number, policy: Policy): void {
  const flaw = (problem: string) => void (sheet.flaws += pack([String(at), problem]));
  const row = tagOf(given) === 'Map' ? Object.fromEntries(given as Map<string, unknown>) : given;
  if (!isRow(row)) return flaw(`is ${describe(row)}`);
  if (isBatch(row)) return flaw('is a whole batch of rows, among single ones');
  for (const name of fieldsOf(row)) {
    const field = sheet.field(name);
    try {
      put(sheet, field, field * sheet.length + at, row[name]);
    } catch (cause) {
      const problem = `has a getter for ${name} that threw ${describeThrown(cause)}`;
      if (policy.rejectBadRows) return flaw(problem);
      const { input, skipped } = policy;
      throw fault('data', `Row ${skipped + start + at + 1} of input ${input} ${problem}.`, {
        input,
        cause,
      });
    }
  }
}

const classGetters = new WeakMap<object, string[]>();

/** The getters that instances inherit, which `for…in` does not see. */
function gettersOf(prototype: object | null): string[] {
  if (!prototype || !Object.getPrototypeOf(prototype)) return [];
  let names = classGetters.get(prototype);
  if (!names) {
    const properties = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    names = properties
      .filter(([, { get, enumerable }]) => get && !enumerable)
      .map(([name]) => name);
    classGetters.set(
      prototype,
      (names = [...names, ...gettersOf(Object.getPrototypeOf(prototype))]),
    );
  }
  return names;
}

export function fieldsOf(row: Row): string[] {
  const names = [];
  for (const name in row) names.push(name);
  return names.concat(gettersOf(Object.getPrototypeOf(row)));
}
