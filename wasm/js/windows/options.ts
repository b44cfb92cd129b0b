// The options of the functions that need no SQL.
import { createError, argumentError } from '../create-error.js';
import { isObject } from '../inspect.js';
import { oneOf, readOptions, readTimestampForm } from '../option-readers.js';
import { readInterval, readTime, type EpochUnit, type Interval } from '../time.js';
import { readAccessor } from './rows.js';

export function required<T>(name: string, value: T | undefined): T {
  if (value === undefined) throw createError('argument', `The option ${name} is missing.`);
  return value;
}

export function fixed(name: string, { ms, months }: Interval): number {
  if (!months) return ms;
  throw createError('interval', `${name} is in months, which have no fixed length.`, {
    hint: "Give days, or use tumble with a timeZone such as 'UTC' for calendar months.",
  });
}

export const readFixed = (name: string, value: unknown) => fixed(name, readInterval(name, value));

/** The range to fill, once the unit of its numbers is known. */
export type Fill = (epochUnit: EpochUnit | undefined) => { from?: number; to?: number };

export function readFill(name: string, value: unknown): Fill | undefined {
  if (typeof value === 'boolean') return value ? () => ({}) : undefined;
  if (!isObject(value)) throw argumentError(name, 'true, false or { from, to }', value);
  return epochUnit => {
    const readBound = (bound: string, time: unknown) => readTime(bound, time, epochUnit);
    const fill = readOptions(name, value, { from: readBound, to: readBound });
    if (fill.from! > fill.to!) throw createError('argument', `${name}.from is after ${name}.to.`);
    return fill;
  };
}

export const TIMED = {
  time: readAccessor,
  timestamps: readTimestampForm,
  epochUnit: oneOf('s', 'ms', 'us', 'ns'),
};
export const KEYED = { ...TIMED, key: readAccessor };
export const GRID = { ...KEYED, size: readFixed, offset: readFixed };
