// Reads the times and intervals that callers pass.
import { TimeKind } from '../generated/enums.js';
import { withOneShotEngine } from './engine.js';
import { createError, argumentError } from './create-error.js';
import { describe, isDate, isObject } from './inspect.js';
import { packOne } from './packed-strings.js';
import type { Diagnostic } from './types.js';

/** 0001-01-01 and 10000-01-01. */
const EARLIEST = -62_135_596_800_000;
const PAST_LATEST = 253_402_300_800_000;

export type EpochUnit = 's' | 'ms' | 'us' | 'ns';

/** `Problem` in `../windows/src/parse_time.rs`. */
interface Problem {
  row: number;
  isOrderAmbiguous?: boolean;
  looksLike?: string;
  unit?: EpochUnit;
}

interface RawTimes {
  milliseconds: Float64Array;
  error?: Problem;
  warning?: Problem;
}

interface TimeReading {
  epochUnit?: EpochUnit | undefined;
  /** What to call the value at a position, at the start of a sentence. */
  nameOf(row: number): string;
  /** The code of the error for a value that is not a time. */
  code: string;
}

/** Splits values into the arrays that wasm takes. An object is its JSON, as it is in a query. */
function encodeTimes(values: unknown[]): [kinds: Uint8Array, numbers: Float64Array, texts: string] {
  const [kinds, numbers] = [new Uint8Array(values.length), new Float64Array(values.length)];
  let texts = '';
  for (let at = 0; at < values.length; at++) {
    let value = values[at];
    if (typeof value === 'object' && value && !isDate(value)) value = snapshotOfTime(value);
    if (typeof value === 'number') {
      kinds[at] = TimeKind.Number;
      numbers[at] = value;
    } else if (typeof value === 'string') {
      kinds[at] = TimeKind.Text;
      texts += packOne(value);
    } else if (value == null) {
      kinds[at] = TimeKind.Null;
    } else if (isDate(value)) {
      kinds[at] = TimeKind.Date;
      numbers[at] = value.getTime();
    } else if (typeof value !== 'bigint') {
      kinds[at] = TimeKind.Other;
    } else if (Number.isSafeInteger((numbers[at] = Number(value)))) {
      kinds[at] = TimeKind.Integer;
    } else {
      kinds[at] = TimeKind.Digits;
      texts += packOne(String(value));
    }
  }
  return [kinds, numbers, texts];
}

/** What a time is now, even if its owner changes it later. What is no time is left as it is. */
export function snapshotOfTime(value: unknown): unknown {
  if (!isObject(value)) return value;
  if (isDate(value)) return new Date(value.getTime());
  try {
    const json = typeof value.toJSON === 'function' ? value.toJSON() : value.valueOf();
    // The JSON of a library's invalid date is null.
    return json === null || (isObject(json) && !isDate(json)) ? value : (json ?? value);
  } catch {
    return value;
  }
}

/** Reads values as a query reads a TIMESTAMP column: as milliseconds from 1970, and NULL as NaN. */
export function readTimes(values: unknown[], { epochUnit, nameOf, code }: TimeReading) {
  const encoded = encodeTimes(values);
  const raw: RawTimes = withOneShotEngine(wasm => wasm.readTimes(...encoded, epochUnit));
  const { milliseconds: times, error } = raw;
  if (error) {
    const message = `${nameOf(error.row)} must be a time, but it is ${describe(values[error.row])}.`;
    throw createError(code, message, { hint: hintFor(error) });
  }
  const warnings = (raw.warning ? [raw.warning] : []).map((problem): Diagnostic => ({
    severity: 'warning',
    code,
    message: `${nameOf(problem.row)}, ${describe(values[problem.row])}, is read as milliseconds from 1970.`,
    hint: `${hintFor(problem)} If it is milliseconds, pass epochUnit: 'ms'.`,
  }));
  return { times, warnings };
}

function hintFor({ isOrderAmbiguous, looksLike, unit }: Problem): string {
  if (unit) return `It looks like ${looksLike}: pass epochUnit: '${unit}'.`;
  if (looksLike)
    return `It looks like ${looksLike}: give a function as time, which makes a Date of it.`;
  if (isOrderAmbiguous)
    return 'It may have the day or the month first. Give a Date or ISO 8601 text.';
  return 'Give a Date, ISO 8601 text or milliseconds from 1970, in the years 1 to 9999.';
}

/** A time that is an argument or an option, in milliseconds from 1970. */
export function readTime(name: string, value: unknown, epochUnit: EpochUnit = 'ms'): number {
  const plain = isDate(value) ? value.getTime() : epochUnit === 'ms' && value;
  if (typeof plain === 'number' && plain >= EARLIEST && plain < PAST_LATEST) return plain;
  const [time = NaN] = readTimes([value], {
    epochUnit,
    nameOf: () => name,
    code: 'argument',
  }).times;
  if (Number.isNaN(time)) throw argumentError(name, 'a time', value, hintFor({ row: 0 }));
  return time;
}

/** Milliseconds, or calendar months: one of the two is 0. */
export interface Interval {
  ms: number;
  months: number;
}

export function readInterval(name: string, value: unknown): Interval {
  const given = typeof value === 'number' ? [value] : [];
  const [ms = NaN, months = 0] =
    typeof value === 'string' ? withOneShotEngine(wasm => wasm.parseInterval(value)) : given;
  if (Math.abs(ms) <= PAST_LATEST - EARLIEST) return { ms, months };
  const hint = "Give text such as '5 minutes' or '90s', or a number of milliseconds.";
  throw argumentError(name, 'a length of time', value, hint);
}

/** A fixed length that is not negative, in milliseconds. */
export function readDuration(name: string, value: unknown): number {
  const { ms, months } = readInterval(name, value);
  if (months) throw argumentError(name, 'a fixed length', value, 'Months differ. Give days.');
  if (ms < 0) throw argumentError(name, 'zero or more', value);
  return ms;
}

const INTERVAL_OPTIONS = [
  'size',
  'slide',
  'step',
  'gap',
  'offset',
  'every',
  'lateness',
  'retain',
  'idle',
  'maxAhead',
];

/** Warns of intervals such as `'1M'`, which is a minute here, and a month to Grafana and moment. */
export function intervalWarnings(options: unknown): Diagnostic[] {
  return INTERVAL_OPTIONS.flatMap((name): Diagnostic[] => {
    const value = isObject(options) ? options[name] : undefined;
    const amount =
      typeof value === 'string' ? /^\s*([-+]?[\d.]+)\s*M\s*$/.exec(value)?.[1] : undefined;
    if (amount === undefined) return [];
    const message = `options.${name}, ${describe(value)}, is read as minutes, not as months.`;
    return [
      {
        severity: 'warning',
        code: 'interval',
        message,
        hint: `Write '${amount} min' or '${amount} month'.`,
      },
    ];
  });
}
