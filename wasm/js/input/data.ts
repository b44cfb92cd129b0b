// Detects the form of an input's data, and creates the source that reads it.
import type { Engine } from '../engine.js';
import { createError, readError } from '../create-error.js';
import { describe, isObject, tagOf } from '../inspect.js';
import { entriesOf } from '../option-readers.js';
import { pack } from '../packed-strings.js';
import { isRecordBatch, toRecordBatch } from './record-batches.js';
import { asBytes, InMemorySource } from './bytes.js';
import { ChunkList } from './chunk-list.js';
import { copyItem } from './copies.js';
import { areLines } from './lines.js';
import { RowSource, type Rows } from './rows.js';
import type { Source } from './source.js';
import { contentOf, filesIn, isMarkedText, text } from './text.js';

/** Text up to this length is passed to wasm as one string, with no source. */
const SHORT_TEXT = 1 << 16;

/** What wasm takes for one input. */
export type WasmInput = Source | string;

interface Settings {
  rejectBadRows: boolean;
}

/** The rows in `data`, or undefined if it is a file's content. */
export function rowsOf(input: string, data: unknown): Rows | undefined {
  if (typeof data === 'string') return undefined;
  if (!isObject(data)) throw invalidDataError(input, data);
  try {
    if (Array.isArray(data)) return rowsIn(input, data);
    const isPlain = data.constructor === Object && !(Symbol.iterator in data);
    return isPlain && !isRecordBatch(data) ? [data] : rowsOfOtherForms(input, data);
  } catch (cause) {
    throw readError(input, cause, 'data', input);
  }
}

/** `items` are all rows, or all batches of rows. */
function rowsIn(input: string, items: unknown[]): Rows {
  if (isMarkedText(items[0])) {
    throw createError(
      'argument',
      `The data for ${input} is a list of files, which can't be read here.`,
      {
        hint: 'Give a pipeline one file in each call. A query takes an array that holds only files.',
        input,
      },
    );
  }
  return isRecordBatch(items[0])
    ? new ChunkList(items.map(item => toRecordBatch(input, item)))
    : items;
}

function rowsOfOtherForms(input: string, data: Record<PropertyKey, unknown>): Rows | undefined {
  if (isMarkedText(data) || asBytes(data)) return undefined;
  if (isRecordBatch(data)) return rowsIn(input, [data]);
  // Arrow's readers have both kinds of iterator, and say which one works.
  const { isSync } = data as { isSync?: () => boolean };
  const isAsync = Symbol.asyncIterator in data && !isSync?.call(data);
  if (isAsync || ArrayBuffer.isView(data) || ASYNC_TYPES.test(tagOf(data)))
    throw invalidDataError(input, data);
  // Undeclared rows are read twice, and an iterator can be read only once.
  return Symbol.iterator in data
    ? rowsIn(input, Array.from(data as Iterable<unknown>, copyItem))
    : [data];
}

const ASYNC_TYPES = /^(Promise|Blob|File|ReadableStream|Response)$/;

function invalidDataError(input: string, data: unknown) {
  let hint = "Give an array of objects, one object, columns({ … }), or a file's text or bytes.";
  if (tagOf(data) === 'Promise') hint = 'Await it first.';
  else if (isObject(data) && !ArrayBuffer.isView(data))
    hint = 'queryAsync reads Blobs and streams.';
  const message = `The data for ${input} is ${describe(data)}, which can't be read as rows.`;
  return createError('argument', message, { hint, input });
}

export function fileToWasmInput(engine: Engine, input: string, data: unknown): WasmInput {
  const { source, ...reading } = contentOf(data);
  const isShort = typeof source === 'string' && source.length <= SHORT_TEXT;
  if (isShort && !isMarkedText(data)) return source;
  const content = typeof source === 'string' ? source : asBytes(source);
  if (!content) throw invalidDataError(input, source);
  return new InMemorySource(engine, input, content, reading);
}

/**
 * The same data as marked text, if its rows are lines. Where bad rows are rejected, a string stays
 * such a row: one odd message must not change how a feed is read.
 */
export const asLines = (rows: Rows | undefined, settings: Settings) =>
  !settings.rejectBadRows && areLines(rows) ? text(rows) : undefined;

export function toWasmInput(
  engine: Engine,
  input: string,
  data: unknown,
  settings: Settings,
): WasmInput {
  const rows = rowsOf(input, data);
  const lines = asLines(rows, settings);
  if (!rows || lines) return fileToWasmInput(engine, input, lines ?? data);
  return new RowSource(engine, input, settings.rejectBadRows).use(rows);
}

/** Each input's name and data. An input with several files has an entry for each. */
export function entriesOfInputs(inputs: unknown): [string, unknown][] {
  if (Array.isArray(inputs)) {
    throw createError('argument', 'inputs must name each input, but it is an array.', {
      hint: 'Pass the rows under the name that the script uses, as in { clicks: rows }.',
    });
  }
  return (inputs === undefined ? [] : entriesOf('inputs', inputs)).flatMap(([input, data]) => {
    try {
      return (filesIn(data) ?? [data]).map((file): [string, unknown] => [input, file]);
    } catch (cause) {
      throw readError(input, cause, 'data', input);
    }
  });
}

/** The two arguments by which wasm takes a call's inputs. */
export function toWasmInputs(
  engine: Engine,
  inputs: unknown,
  settings: Settings,
): [string, WasmInput[]] {
  const entries = entriesOfInputs(inputs);
  const wasmInputs = entries.map(([input, data]) => toWasmInput(engine, input, data, settings));
  return [pack(entries.map(([input]) => input)), wasmInputs];
}
