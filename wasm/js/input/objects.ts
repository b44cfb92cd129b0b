// Puts rows that are objects on a sheet.
import { describe, describeThrown, fault, isObject, tagOf } from '../faults.js';
import { pack } from '../texts.js';
import type { Row } from '../types.js';
import type { Sheet } from './sheet.js';

interface Policy {
  readonly input: string;
  readonly rejectBadRows: boolean;
}

export function putObjects(sheet: Sheet, rows: readonly unknown[], start: number, policy: Policy) {
  const { names, length } = sheet;
  for (let at = 0; at < length; at++) {
    const row = rows[start + at];
    if (!isObject(row) || row.constructor !== Object) {
      putUnusual(sheet, row, start, at, policy);
      continue;
    }
    let field = 0;
    try {
      // Without generated code, `for…in` is the one way to read properties at a loop's speed.
      for (const name in row) {
        if (field >= sheet.width || names[field] !== name) field = sheet.field(name);
        sheet.put(field++, at, row[name]);
      }
    } catch {
      putUnusual(sheet, row, start, at, policy);
    }
  }
}

const NOT_ROWS = /Array|^(Date|Promise|Set|Blob|File)$/;

/** The careful way, for instances of classes, getters that throw and what is no row at all. */
function putUnusual(sheet: Sheet, given: unknown, start: number, at: number, policy: Policy): void {
  const flaw = (problem: string) => void (sheet.flaws += pack([String(at), problem]));
  const row = tagOf(given) === 'Map' ? Object.fromEntries(given as Map<string, unknown>) : given;
  if (!isObject(row) || NOT_ROWS.test(tagOf(row))) return flaw(`is ${describe(row)}`);
  for (const name of fieldsOf(row)) {
    const field = sheet.field(name);
    try {
      sheet.put(field, at, row[name]);
    } catch (cause) {
      const problem = `has a getter for ${name} that threw ${describeThrown(cause)}`;
      if (policy.rejectBadRows) return flaw(problem);
      const { input } = policy;
      throw fault('data', `Row ${start + at + 1} of input ${input} ${problem}.`, { input, cause });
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

function fieldsOf(row: Row): string[] {
  const names = [];
  for (const name in row) names.push(name);
  return names.concat(gettersOf(Object.getPrototypeOf(row)));
}
