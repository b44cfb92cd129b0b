// Checks options, and turns them into the settings that `../src/settings.rs` reads.
import { onScratch } from './engine.js';
import {
  attempt,
  expectText,
  fault,
  isDate,
  isObject,
  list,
  tagOf,
  wrongArgument,
} from './faults.js';
import { asBytes } from './input/bytes.js';
import { pack } from './texts.js';
import { readDuration, readTime } from './time.js';
import type { Progress } from './types.js';

/** Checks one option, which is not undefined, and gives its settled value. */
type Reader<T> = (name: string, value: unknown) => T;
type Readers = Record<string, Reader<unknown>>;
export type Read<R extends Readers> = { [K in keyof R]?: ReturnType<R[K]> };

/** An object's own properties, each read once. */
export function entriesOf(name: string, value: unknown): [string, unknown][] {
  if (!isObject(value) || !['Object', 'Module'].includes(tagOf(value))) {
    throw wrongArgument(name, 'an object with a property for each', value);
  }
  return Object.keys(value).map(key => [key, attempt(`${name}.${key}`, () => value[key])]);
}

export function readOptions<R extends Readers>(name: string, given: unknown, readers: R): Read<R> {
  const options: Record<string, unknown> = {};
  for (const [key, value] of given === undefined ? [] : entriesOf(name, given)) {
    if (!Object.hasOwn(readers, key)) throw unknownOption(key, Object.keys(readers));
    if (value !== undefined) options[key] = readers[key]!(`${name}.${key}`, value);
  }
  return options as Read<R>;
}

function unknownOption(name: string, known: string[]) {
  const near = onScratch(wasm => wasm.suggest(name, pack(known)));
  const hint = near ? `Did you mean ${near}?` : `The options here are ${list(known, 'and')}.`;
  return fault('argument', `There is no option ${name}.`, { hint });
}

function accepting<T>(wanted: string, accepts: (value: unknown) => boolean): Reader<T> {
  return (name, value) => {
    if (!accepts(value)) throw wrongArgument(name, wanted, value);
    return value as T;
  };
}

export const oneOf = <const T extends string>(...words: T[]) =>
  accepting<T>(list(words.map(word => `'${word}'`)), value => words.includes(value as T));

export const readBoolean = accepting<boolean>('true or false', value => typeof value === 'boolean');

export const readCount = accepting<number>(
  'a whole number from 1',
  value => value === Infinity || (Number.isInteger(value) && (value as number) >= 1),
);

export const readTimestampForm = oneOf('date', 'iso', 'epochMs');

/** Its type and its text. A whole number is an integer, as it would be in the script. */
function readParam(name: string, value: unknown): [string, string] {
  if (value == null) return ['null', ''];
  if (typeof value === 'string') return ['text', value];
  if (typeof value === 'boolean') return ['boolean', String(value)];
  if (isDate(value)) return ['time', String(readTime(name, value))];
  if (typeof value === 'number') {
    return [Number.isSafeInteger(value) ? 'integer' : 'number', String(value)];
  }
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value)
    return ['integer', `${value}`];
  throw wrongArgument(name, 'a string, number, 64-bit bigint, boolean, Date or null', value);
}

function readFile(name: string, value: unknown): Uint8Array {
  const bytes = typeof value === 'string' ? new TextEncoder().encode(value) : asBytes(value);
  if (!bytes) throw wrongArgument(name, 'a string or a Uint8Array', value);
  return bytes;
}

export const each =
  <T>(read: Reader<T>): Reader<[string, T][]> =>
  (name, values) =>
    entriesOf(name, values).map(([key, value]) => [key, read(`${name}.${key}`, value)]);

export const LIMITS = {
  windowsPerRow: readCount,
  resultRows: readCount,
  joinPairs: readCount,
  memoryBytes: readCount,
};

export const COMMON_OPTIONS = {
  timestamps: readTimestampForm,
  files: each(readFile),
  params: each(readParam),
  onBadRow: oneOf('throw', 'reject'),
  limits: (name: string, value: unknown) => readOptions(name, value, LIMITS),
};

export const QUERY_OPTIONS = { ...COMMON_OPTIONS, output: expectText };

export const ASYNC_OPTIONS = {
  ...QUERY_OPTIONS,
  signal: accepting<AbortSignal>('an AbortSignal', value => isObject(value) && 'aborted' in value),
  onProgress: accepting<(progress: Progress) => void>('a function', f => typeof f === 'function'),
};

export const OPEN_OPTIONS = {
  ...COMMON_OPTIONS,
  clock: oneOf('wall', 'manual', 'data'),
  store: readBoolean,
  retain: readDuration,
  idle: readDuration,
  maxAhead: readDuration,
};

export type Settings = ReturnType<typeof toSettings>;

export function toSettings(options: Read<typeof ASYNC_OPTIONS & typeof OPEN_OPTIONS>) {
  const { params = [], files = [], timestamps = 'date', limits, ...rest } = options;
  return {
    ...rest,
    ...limits,
    timestamps,
    params: pack(params.flatMap(([name, param]) => [name, ...param])),
    fileNames: pack(files.map(([name]) => name)),
    fileContents: files.map(([, content]) => content),
    rejectBadRows: options.onBadRow === 'reject',
    discard: options.store === false,
    seed: Math.random(),
  };
}
