// Reads the times and lengths of time that callers give.
import { onScratch } from './engine.js';
import { describe, fault, isDate, wrongArgument } from './faults.js';

/** 0001-01-01 and 10000-01-01. */
const EARLIEST = -62_135_596_800_000;
const PAST_LATEST = 253_402_300_800_000;

/** Milliseconds from 1970, or undefined if `value` is no time. */
export function tryTime(value: unknown): number | undefined {
  let time = NaN;
  if (typeof value === 'number') time = value;
  else if (typeof value === 'string') time = onScratch(wasm => wasm.parseTime(value));
  else if (isDate(value)) time = value.getTime();
  return time >= EARLIEST && time < PAST_LATEST ? time : undefined;
}

export function readTime(name: string, value: unknown, code = 'argument'): number {
  const time = tryTime(value);
  if (time !== undefined) return time;
  const hint = 'Give a Date, ISO 8601 text or milliseconds from 1970, in the years 1 to 9999.';
  throw fault(code, `${name} must be a time, but it is ${describe(value)}.`, { hint });
}

/** Milliseconds, or calendar months: one of the two is 0. */
export interface Length {
  ms: number;
  months: number;
}

export function readLength(name: string, value: unknown): Length {
  const given = typeof value === 'number' ? [value] : [];
  const [ms = NaN, months = 0] =
    typeof value === 'string' ? onScratch(wasm => wasm.parseLength(value)) : given;
  if (Math.abs(ms) <= PAST_LATEST - EARLIEST) return { ms, months };
  const hint = "Give text such as '5 minutes' or '90s', or a number of milliseconds.";
  throw wrongArgument(name, 'a length of time', value, hint);
}

/** A fixed length that is not negative, in milliseconds. */
export function readDuration(name: string, value: unknown): number {
  const { ms, months } = readLength(name, value);
  if (months) throw wrongArgument(name, 'a fixed length', value, 'Months differ. Give days.');
  if (ms < 0) throw wrongArgument(name, 'zero or more', value);
  return ms;
}
