// The options of the functions that need no SQL.
import { createError, argumentError, expectString } from '../create-error.js';
import { isObject } from '../inspect.js';
import { oneOf, readOptions, readTimestampForm } from '../option-readers.js';
import { readInterval, readTime, type EpochUnit, type Interval } from '../time.js';
import { readAccessor, readKeyAccessor } from './accessors.js';

export function required<T>(name: string, value: T | undefined): T {
  if (value === undefined) throw createError('argument', `The option ${name} is missing.`);
  return value;
}

function fixed(name: string, { ms, months }: Interval): number {
  if (!months) return ms;
  throw createError('interval', `${name} is in months, which have no fixed length.`, {
    hint: "Give days, or use tumble, hop or cumulate with a timeZone such as 'UTC' for calendar months.",
  });
}

export const readFixed = (name: string, value: unknown) => fixed(name, readInterval(name, value));

/** A size, slide or step as the wasm takes it. It may be in months only with a `timeZone`. */
export function gridLength(name: string, given: Interval | undefined, timeZone?: string) {
  const length = required(name, given);
  const ms = timeZone === undefined ? fixed(`options.${name}`, length) : length.ms;
  return Float64Array.of(ms, length.months);
}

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
  order: oneOf('given', 'time'),
};
export const KEYED = { ...TIMED, key: readKeyAccessor };
export const GRID = { ...KEYED, size: readInterval, offset: readFixed, timeZone: expectString };
