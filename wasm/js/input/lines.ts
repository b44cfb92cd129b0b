// Text that comes as separate lines without their ends: an iterable of strings, or Node's `readline`.
import { isObject } from '../inspect.js';
import type { Stream } from './streams.js';
import type { Reading } from './text.js';

/** Lines are passed on this many at a time, since each chunk costs a call of wasm. */
const LINES_PER_CHUNK = 1024;

/** `<34>` and `[10:04]` start lines of logs, and are neither XML nor JSON. */
const STARTS_JSON_OR_XML = /^\s*(\{|\[\s*([{\]]|$)|<[?!a-z])/i;

export const isReadline = (value: unknown) =>
  isObject(value) && typeof value.getPrompt === 'function' && Symbol.asyncIterator in value;

/** Whether these can only be lines. A string with a line end in it may as well be a whole file. */
export const areLines = (items: unknown): items is string[] =>
  Array.isArray(items) &&
  typeof items[0] === 'string' &&
  items.every(item => typeof item === 'string' && !/[\r\n]/.test(item));

export const joinLines = (lines: string[]) =>
  lines.map(line => (line.endsWith('\n') ? line : `${line}\n`)).join('');

/** Lines are rows, unless the options say otherwise or the text starts as JSON or XML. */
export function readingOfLines(reading: Reading, start: string): Reading {
  const isNamed = (reading.format ?? reading.delimiter ?? reading.header) !== undefined;
  return isNamed || STARTS_JSON_OR_XML.test(start) ? reading : { ...reading, format: 'lines' };
}

/** The text of a stream of lines. */
export function joinedLines(stream: Stream): Stream {
  let isDone = false;
  const next = async () => {
    const lines: string[] = [];
    while (!isDone && lines.length < LINES_PER_CHUNK) {
      const { done = false, value } = await stream.next();
      if (!(isDone = done)) lines.push(String(value));
    }
    return { done: !lines.length, value: joinLines(lines) };
  };
  return { ...stream, next };
}
