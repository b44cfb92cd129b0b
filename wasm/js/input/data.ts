// Tells what kind of data a caller has passed, and makes its source.
import type { Engine } from '../engine.js';
import { describe, fault, isObject, readingFailed, tagOf } from '../faults.js';
import { entriesOf, type Settings } from '../options.js';
import { pack } from '../texts.js';
import type { ArrowTable } from '../types.js';
import { arrowVectors, isArrowTable } from './arrow.js';
import { asBytes, WholeSource } from './bytes.js';
import { RowSource, type Rows } from './rows.js';
import type { Source } from './source.js';
import { VECTORS, type Vectors } from './vectors.js';

/** Text up to this long crosses whole. */
const SHORT_TEXT = 1 << 16;

/** What wasm takes for one input. */
export type Feed = Source | string;

/** The rows in `data`, or undefined if it is a file's content. */
export function rowsOf(input: string, data: unknown): Rows | undefined {
  if (typeof data === 'string') return undefined;
  if (!isObject(data)) throw notData(input, data);
  try {
    if (Array.isArray(data)) return data;
    const isPlain = data.constructor === Object && !(Symbol.iterator in data || VECTORS in data);
    return isPlain && !isArrowTable(data) ? [data] : unusualRows(input, data);
  } catch (cause) {
    throw readingFailed(input, cause, 'data', input);
  }
}

function unusualRows(input: string, data: Record<PropertyKey, unknown>): Rows | undefined {
  if (asBytes(data)) return undefined;
  if (VECTORS in data) return data[VECTORS] as Vectors;
  if (isArrowTable(data)) return arrowVectors(data as unknown as ArrowTable);
  if (ArrayBuffer.isView(data) || NOT_AT_HAND.test(tagOf(data)) || Symbol.asyncIterator in data) {
    throw notData(input, data);
  }
  // Undeclared rows are read twice, and an iterator can be read only once.
  return Symbol.iterator in data ? [...(data as unknown as Iterable<unknown>)] : [data];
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
  if (typeof data !== 'string') return new WholeSource(engine, input, asBytes(data)!);
  return data.length <= SHORT_TEXT ? data : new WholeSource(engine, input, data);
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
