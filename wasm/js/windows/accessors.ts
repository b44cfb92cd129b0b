// How the options `time`, `key` and `per` take a value from one of the caller's rows.
import { withOneShotEngine } from '../engine.js';
import { argumentError, createError } from '../create-error.js';
import { describe, isObject, joinWords } from '../inspect.js';
import { pack } from '../packed-strings.js';

/** A property, a dotted path or a function. */
export type Accessor = PropertyKey | ((row: never) => unknown);

export function readAccessor(name: string, value: unknown): Accessor {
  if (['string', 'number', 'symbol', 'function'].includes(typeof value)) return value as Accessor;
  throw argumentError(name, "a property's name, a dotted path or a function", value);
}

export function readKeyAccessor(name: string, value: unknown): Accessor | Accessor[] {
  if (!Array.isArray(value)) return readAccessor(name, value);
  return Array.from(value, (part, at) => readAccessor(`${name}[${at}]`, part));
}

const isPath = (accessor: unknown): accessor is string =>
  typeof accessor === 'string' && accessor.includes('.');

export function getter(accessor: Accessor | Accessor[] | undefined): (row: never) => unknown {
  if (accessor === undefined) return () => undefined;
  if (Array.isArray(accessor)) {
    const getters = accessor.map(getter);
    return row => getters.map(get => get(row) ?? null);
  }
  if (typeof accessor === 'function') return accessor;
  if (!isPath(accessor)) return row => row[accessor];
  return row => {
    const value = follow(row, accessor);
    return value === MISSING ? undefined : value;
  };
}

const MISSING = Symbol();

/** At every depth, a property that has dots in its name comes before the path that it spells. */
function follow(holder: Record<string, unknown>, path: string): unknown {
  const whole = holder[path];
  if (whole !== undefined || path in Object(holder)) return whole;
  for (let dot = path.length; dot > 0 && (dot = path.lastIndexOf('.', dot - 1)) >= 0;) {
    const inner = holder[path.slice(0, dot)];
    if (inner === null) return null;
    const value = inner === undefined ? MISSING : follow(inner as never, path.slice(dot + 1));
    if (value !== MISSING) return value;
  }
  return MISSING;
}

/** The paths of a row's properties, down to a depth. */
function pathsOf(row: unknown, depth: number): string[] {
  return Object.keys(row as object).flatMap(name => {
    const inner = depth > 1 && (row as Record<string, unknown>)[name];
    const paths = isObject(inner) ? pathsOf(inner, depth - 1) : [];
    return paths.length ? paths.map(path => `${name}.${path}`) : [name];
  });
}

/**
 * Whether some row has the property. That none has is an error, unless it may be missing and
 * resembles no other name.
 */
export function checkPropertyExists(
  rows: unknown[],
  property: Accessor,
  mayBeMissing: boolean,
): boolean {
  const hasIt = (row: unknown) =>
    typeof property === 'function' ||
    (isPath(property) ? follow(row as never, property) !== MISSING : property in Object(row));
  if (rows.some(hasIt)) return true;
  if (!rows.length) return false;
  const names = pathsOf(rows[0], isPath(property) ? property.split('.').length : 1);
  const near = withOneShotEngine(wasm => wasm.suggest(String(property), pack(names)));
  if (mayBeMissing && !near) return false;
  throw createError('unknown-column', `No row has a property ${describe(property)}.`, {
    hint: near
      ? `Did you mean ${near}?`
      : `The first row has ${joinWords(names, 'and') || 'none'}.`,
  });
}
