// Puts rows that are objects on a sheet.
import { describe, describeThrown, fault, isObject, tagOf } from '../faults.js';
import type { Row } from '../types.js';
import { Kind, type Sheet } from './sheet.js';

interface Policy {
  readonly input: string;
  readonly rejectBadRows: boolean;
}

export function putObjects(sheet: Sheet, rows: readonly unknown[], start: number, policy: Policy) {
  const { names, length } = sheet;
  let strangers: [number, string][] | undefined;
  for (let at = 0; at < length; at++) {
    const row = rows[start + at];
    if (!isObject(row) || row.constructor !== Object) {
      const stranger = putUnusual(sheet, row, start, at, policy);
      if (stranger) (strangers ??= []).push([at, stranger]);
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
  // Only now is it known which fields there are to mark.
  for (const [at, stranger] of strangers ?? []) {
    if (!sheet.width) throw notARow(start + at, stranger, policy);
    for (let field = 0; field < sheet.width; field++) {
      sheet.set(field * length + at, Kind.Invalid, `missing, because the row is ${stranger}`);
    }
  }
}

/** The careful way, for instances of classes and getters that throw. Describes what is no row. */
function putUnusual(sheet: Sheet, given: unknown, start: number, at: number, policy: Policy) {
  const row = tagOf(given) === 'Map' ? Object.fromEntries(given as Map<string, unknown>) : given;
  if (!isObject(row) || NOT_ROWS.test(tagOf(row))) {
    if (policy.rejectBadRows) return describe(row);
    throw notARow(start + at, describe(row), policy);
  }
  for (const name of fieldsOf(row)) {
    const field = sheet.field(name);
    try {
      sheet.put(field, at, row[name]);
    } catch (cause) {
      const getter = `a getter that threw ${describeThrown(cause)}`;
      sheet.set(field * sheet.length + at, Kind.Invalid, getter);
      if (policy.rejectBadRows) continue;
      const { input } = policy;
      const message = `In row ${start + at + 1} of ${input}, ${name} is ${getter}.`;
      throw fault('data', message, { input, cause });
    }
  }
  return undefined;
}

const NOT_ROWS = /Array|^(Date|Promise|Set|Blob|File)$/;

function notARow(index: number, stranger: string, { input }: Policy) {
  return fault('data', `Row ${index + 1} of ${input} is ${stranger}, which is not a row.`, {
    hint: 'A row is an object with a property for each column.',
    input,
  });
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
