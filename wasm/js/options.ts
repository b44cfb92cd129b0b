// Validates options, and converts them to the settings that `../src/settings.rs` reads.
import type { Engine } from './engine.js';
import { expectString, argumentError } from './create-error.js';
import { isDate, isObject } from './inspect.js';
import { asBytes } from './input/bytes.js';
import { fileToWasmInput } from './input/data.js';
import { contentOf } from './input/text.js';
import {
  accepting,
  each,
  oneOf,
  readBoolean,
  readCount,
  readOptions,
  readTimestampForm,
  type Read,
} from './option-readers.js';
import { pack } from './packed-strings.js';
import { readDuration, readTime } from './time.js';
import type { Progress } from './types.js';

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
  if (Array.isArray(value)) return ['list', `[${Array.from(value, it => readElement(name, it))}]`];
  throw argumentError(name, 'a string, number, 64-bit bigint, boolean, Date, null or array', value);
}

/** Its JSON. A time is text, which is read as the type that it is compared with. */
function readElement(name: string, value: unknown): string {
  if (Array.isArray(value)) throw argumentError(`An element of ${name}`, 'a single value', value);
  const [type, text] = readParam(`An element of ${name}`, value);
  return type === 'text' || type === 'time' ? JSON.stringify(value) : text || 'null';
}

function readFile(name: string, value: unknown): unknown {
  const { source } = contentOf(value);
  if (typeof source === 'string' || asBytes(source)) return value;
  throw argumentError(name, 'a string or a Uint8Array', source);
}

export const LIMITS = {
  windowsPerRow: readCount,
  resultRows: readCount,
  joinPairs: readCount,
  memoryBytes: readCount,
};

export const COMMON_OPTIONS = {
  timestamps: readTimestampForm,
  decimals: oneOf('number', 'text'),
  files: each(readFile),
  params: each(readParam),
  onBadRow: oneOf('throw', 'reject'),
  limits: (name: string, value: unknown) => readOptions(name, value, LIMITS),
};

export const QUERY_OPTIONS = { ...COMMON_OPTIONS, output: expectString, allOutputs: readBoolean };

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

export function readSnapshot(name: string, value: unknown): Uint8Array {
  const bytes = asBytes(value);
  if (!bytes) throw argumentError(name, 'the bytes that snapshot() gave', value);
  return bytes;
}

export type Settings = ReturnType<typeof toSettings>;

export function toSettings(
  engine: Engine,
  options: Read<typeof ASYNC_OPTIONS & typeof OPEN_OPTIONS> & { restore?: Uint8Array | undefined },
) {
  const { params = [], files = [], timestamps = 'date', limits, ...rest } = options;
  return {
    ...rest,
    ...limits,
    timestamps,
    params: pack(params.flatMap(([name, param]) => [name, ...param])),
    fileNames: pack(files.map(([name]) => name)),
    fileContents: files.map(([name, content]) => ({
      open: () => fileToWasmInput(engine, name, content),
    })),
    rejectBadRows: options.onBadRow === 'reject',
    discard: options.store === false,
    seed: Math.random(),
  };
}
