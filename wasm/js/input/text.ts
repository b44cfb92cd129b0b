// `text`: marks a file's content, and says what would otherwise be detected of it.
import { expectString, argumentError } from '../create-error.js';
import { isObject } from '../inspect.js';
import { readOptions } from '../option-readers.js';
import type { Data, TextOptions } from '../types.js';
import { asBytes } from './bytes.js';
import { isBlob, isStream } from './streams.js';

/** The property that holds what was marked. Every copy of the package knows it. */
const TEXT = Symbol.for('tumblehop.text.1');

/** @internal */
export interface Content {
  source: unknown;
  encoding?: string | undefined;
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

/**
 * A file's content in an encoding that you name. `source` is bytes or a string, or for `queryAsync`
 * also a Blob, a Response or a stream.
 * @example
 * const bytes = Uint8Array.of(0x63, 0x0a, 0xa3, 0xf3, 0x64, 0x9f);
 * query('SELECT c FROM t', { t: text(bytes, { encoding: 'windows-1250' }) }).rows; // [{ c: 'Łódź' }]
 */
export function text(source: string | object, options?: TextOptions): Data {
  const { encoding } = readOptions('options', options, { encoding: readEncoding });
  if (typeof source !== 'string' && !asBytes(source) && !isBlob(source) && !isStream(source)) {
    throw argumentError('The source', 'a string, bytes, a Blob or a stream', source);
  }
  return new MarkedText({ source, encoding });
}
