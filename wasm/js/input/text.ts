// `text`: marks a file's content, and says what would otherwise be detected of it.
import { argumentError, createError, expectString, guardRead } from '../create-error.js';
import { isObject, tagOf } from '../inspect.js';
import { accepting, oneOf, readBoolean, readOptions } from '../option-readers.js';
import type { MarkedContent, TextOptions } from '../types.js';
import { asBytes } from './bytes.js';
import { joinLines, readingOfLines } from './lines.js';
import { isBlob, isStream } from './streams.js';

/** The property that holds what was marked. Every copy of the package knows it. */
const TEXT = Symbol.for('tumblehop.text.1');

/** @internal */
export interface Reading extends TextOptions {
  /** Its name in messages, if it is one of several files that feed an input. */
  file?: string | undefined;
}

/** @internal */
export interface Content extends Reading {
  source: unknown;
}

class MarkedText {
  readonly [TEXT]: Content;

  constructor(content: Content) {
    this[TEXT] = content;
  }
}

/** @internal */
export const isMarkedText = (data: unknown): data is MarkedText => isObject(data) && TEXT in data;

/**
 * What `text` was given, or else the data itself.
 * @internal
 */
export const contentOf = (data: unknown): Content =>
  isMarkedText(data) ? data[TEXT] : { source: data };

/** @internal */
export function readEncoding(name: string, value: unknown): string {
  const label = expectString(name, value);
  try {
    return new TextDecoder(label).encoding;
  } catch {
    const hint = "Give a label that TextDecoder takes, such as 'windows-1250' or 'shift_jis'.";
    throw argumentError(name, 'an encoding', label, hint);
  }
}

/** @internal */
export const TEXT_FORMATS = ['csv', 'json', 'xml', 'table', 'lines'] as const;

/** @internal */
export const isDelimiter = (value: unknown) =>
  typeof value === 'string' && /^[^"\r\n\x80-\uffff]$/.test(value);

function readTextOptions(options: unknown): TextOptions {
  const read = readOptions('options', options, {
    format: oneOf(...TEXT_FORMATS),
    encoding: readEncoding,
    delimiter: accepting<string>('one ASCII character that is no quote or line end', isDelimiter),
    header: readBoolean,
  });
  const ofCSV = ['delimiter', 'header'].find(name => name in read);
  if (ofCSV && read.format && read.format !== 'csv') {
    throw createError('argument', `The format ${read.format} takes no ${ofCSV}.`, {
      hint: "It goes with format: 'csv'.",
    });
  }
  return read;
}

const isList = (value: unknown): value is Iterable<unknown> =>
  isObject(value) && Symbol.iterator in value && !ArrayBuffer.isView(value);

const isContent = (value: unknown) => !!asBytes(value) || isBlob(value) || isStream(value);

/**
 * Each of the files in an array or a FileList, marked with a name for messages. Undefined for any
 * other data. A string counts as a file only once it is marked, since it may be a line.
 * @internal
 */
export function filesIn(data: unknown): MarkedText[] | undefined {
  const items = tagOf(data) === 'FileList' ? Array.from(data as FileList) : data;
  const isFile = (item: unknown) => isMarkedText(item) || isContent(item);
  if (!Array.isArray(items) || !isFile(items[0]) || !items.every(isFile)) return undefined;
  return items.map((item, at) => {
    const content = contentOf(item);
    const { name } = Object(content.source) as { name?: unknown };
    const file = typeof name === 'string' && name ? name : `file ${at + 1}`;
    return new MarkedText({ ...content, file });
  });
}

/**
 * A file's content, with what would otherwise be detected of it. `source` is bytes, a string or an
 * iterable of lines, or for `queryAsync` also a Blob, a Response, a stream or a Node `readline`.
 * An array of files gives each the same options.
 * @example
 * const log = text('GET /a 200\nGET /b 500\n', { format: 'lines' });
 * query("SELECT line FROM log WHERE line LIKE '% 500'", { log }).rows; // [{ line: 'GET /b 500' }]
 * const bytes = Uint8Array.of(0x63, 0x0a, 0xa3, 0xf3, 0x64, 0x9f);
 * query('SELECT c FROM t', { t: text(bytes, { encoding: 'windows-1250' }) }).rows; // [{ c: 'Łódź' }]
 */
export function text(source: string | object, options?: TextOptions): MarkedContent {
  return mark(source, options) as MarkedContent;
}

function mark(source: unknown, options: unknown): unknown {
  const reading = readTextOptions(options);
  if (typeof source === 'string' || isContent(source))
    return new MarkedText({ ...reading, source });
  const items = isList(source) && guardRead('the source', () => Array.from(source));
  if (items && items.every(item => typeof item === 'string')) {
    const lines = joinLines(items);
    return new MarkedText({ ...readingOfLines(reading, lines), source: lines });
  }
  if (items && items.every(isContent)) return items.map(file => mark(file, options));
  throw argumentError('The source', 'a string, bytes, a Blob, a stream, lines or files', source);
}
