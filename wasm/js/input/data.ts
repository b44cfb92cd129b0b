// Tells what kind of data a caller has passed, and makes its source.
import type { Engine } from '../engine.js';
import { describe, fault, isObject, readingFailed, tagOf } from '../faults.js';
import { entriesOf } from '../option-readers.js';
import { pack } from '../texts.js';
import { isBatch, vectorsOf } from './batches.js';
import { asBytes, WholeSource } from './bytes.js';
import { ChunkList } from './chunk-list.js';
import { copyItem } from './copies.js';
import { RowSource, type Rows } from './rows.js';
import type { Source } from './source.js';
import { contentOf, isMarkedText } from './text.js';

/** Text up to this long crosses whole. */
const SHORT_TEXT = 1 << 16;

/** What wasm takes for one input. */
export type Feed = Source | string;

interface Settings {
  rejectBadRows: boolean;
}

/** The rows in `data`, or undefined if it is a file's content. */
export function rowsOf(input: string, data: unknown): Rows | undefined {
  if (typeof data === 'string') return undefined;
  if (!isObject(data)) throw notData(input, data);
  try {
    if (Array.isArray(data)) return rowsIn(input, data);
    const isPlain = data.constructor === Object && !(Symbol.iterator in data);
    return isPlain && !isBatch(data) ? [data] : unusualRows(input, data);
  } catch (cause) {
    throw readingFailed(input, cause, 'data', input);
  }
}

/** `items` are all rows, or all batches of rows. */
function rowsIn(input: string, items: unknown[]): Rows {
  return isBatch(items[0]) ? new ChunkList(items.map(item => vectorsOf(input, item))) : items;
}

function unusualRows(input: string, data: Record<PropertyKey, unknown>): Rows | undefined {
  if (isMarkedText(data) || asBytes(data)) return undefined;
  if (isBatch(data)) return rowsIn(input, [data]);
  // Arrow's readers have both kinds of iterator, and say which one works.
  const { isSync } = data as { isSync?: () => boolean };
  const isAsync = Symbol.asyncIterator in data && !isSync?.call(data);
  if (isAsync || ArrayBuffer.isView(data) || NOT_AT_HAND.test(tagOf(data)))
    throw notData(input, data);
  // Undeclared rows are read twice, and an iterator can be read only once.
  return Symbol.iterator in data
    ? rowsIn(input, Array.from(data as Iterable<unknown>, copyItem))
    : [data];
}

const NOT_AT_HAND = /^(Promise|Blob|File|ReadableStream|Response)$/;

function notData(input: string, data: unknown) {
  let hint = "Give an array of objects, one object, columns({ … }), or a file's text or bytes.";
  if (tagOf(data) === 'Promise') hint = 'Await it first.';
  else if (isObject(data) && !ArrayBuffer.isView(data))
    hint = 'queryAsync reads Blobs and streams.';
  const message = `The data for ${input} is ${describe(data)}, which can't be read as rows.`;
  return fault('argument', message, { hint, input });
}

export function fileFeed(engine: Engine, input: string, data: unknown): Feed {
  const { source, encoding } = contentOf(data);
  if (typeof source === 'string' && source.length <= SHORT_TEXT) return source;
  const content = typeof source === 'string' ? source : asBytes(source);
  if (!content) throw notData(input, source);
  return new WholeSource(engine, input, content, encoding);
}

export function feedOf(engine: Engine, input: string, data: unknown, settings: Settings): Feed {
  const rows = rowsOf(input, data);
  if (!rows) return fileFeed(engine, input, data);
  return new RowSource(engine, input, settings.rejectBadRows).use(rows);
}

export function entriesOfInputs(inputs: unknown): [string, unknown][] {
  if (!Array.isArray(inputs)) return inputs === undefined ? [] : entriesOf('inputs', inputs);
  throw fault('argument', 'inputs must name each input, but it is an array.', {
    hint: 'Pass the rows under the name that the script uses, as in { clicks: rows }.',
  });
}

/** The two arguments by which wasm takes a call's inputs. */
export function feedsOf(engine: Engine, inputs: unknown, settings: Settings): [string, Feed[]] {
  const entries = entriesOfInputs(inputs);
  const feeds = entries.map(([input, data]) => feedOf(engine, input, data, settings));
  return [pack(entries.map(([input]) => input)), feeds];
}
