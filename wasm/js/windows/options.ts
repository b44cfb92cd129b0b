// The options of the functions that need no SQL.
import { fault, isObject, wrongArgument } from '../faults.js';
import { oneOf, readOptions, readTimestampForm } from '../option-readers.js';
import { readLength, readTime, type EpochUnit, type Length } from '../time.js';
import { readAccessor } from './rows.js';

export function required<T>(name: string, value: T | undefined): T {
  if (value === undefined) throw fault('argument', `The option ${name} is missing.`);
  return value;
}

export function fixed(name: string, { ms, months }: Length): number {
  if (!months) return ms;
  throw fault('interval', `${name} is in months, which have no fixed length.`, {
    hint: "Give days, or use tumble with a timeZone such as 'UTC' for calendar months.",
  });
}

export const readFixed = (name: string, value: unknown) => fixed(name, readLength(name, value));

/** The range to fill, once the unit of its numbers is known. */
export type Fill = (epochUnit: EpochUnit | undefined) => { from?: number; to?: number };

export function readFill(name: string, value: unknown): Fill | undefined {
  if (typeof value === 'boolean') return value ? () => ({}) : undefined;
  if (!isObject(value)) throw wrongArgument(name, 'true, false or { from, to }', value);
  return epochUnit => {
    const readBound = (bound: string, time: unknown) => readTime(bound, time, epochUnit);
    const fill = readOptions(name, value, { from: readBound, to: readBound });
    if (fill.from! > fill.to!) throw fault('argument', `${name}.from is after ${name}.to.`);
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
