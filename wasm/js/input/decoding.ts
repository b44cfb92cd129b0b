// Turns a file's bytes into text. The site uses it too, so it depends on nothing of the package.

/** The signatures of files that are often mistaken for text. */
const NOT_TEXT = {
  'PK\x03\x04': 'is an Excel workbook or a ZIP archive, not text',
  '\xd0\xcf\x11\xe0': 'is an Excel workbook, not text',
  '\x1f\x8b': 'is compressed with gzip',
  '\x28\xb5\x2f\xfd': 'is compressed with Zstandard, not gzip',
  '\xfd7zXZ': 'is compressed with xz, not gzip',
  'PAR1\x15': 'is a Parquet file, not text',
  '%PDF-': 'is a PDF document, not text',
  '\xff\xfe\0\0': 'is in UTF-32',
  '\0\0': 'is not text',
};
const SIGNATURE_BYTES = 5;

/** The encoding assumed for bytes that are not UTF-8, when none is specified. */
export const FALLBACK_ENCODING = 'windows-1252';

/** Its message is the rest of a sentence about the file. */
export class DecodingError extends Error {
  constructor(
    message: string,
    readonly hint = 'Save it as CSV or JSON in UTF-8, or name its encoding with the option encoding.',
    readonly code = 'data',
  ) {
    super(message);
  }
}

const GZIP_HINT =
  'queryAsync and the command unpack an input that is gzipped once. Elsewhere, unpack it first, as with DecompressionStream.';

const NO_BYTES = new Uint8Array(0);
const lenient = (bytes: Uint8Array, stream = false) =>
  new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes, { stream });

/** Decodes a file that comes in chunks. The text does not depend on where they end. */
export class ChunkDecoder {
  /** Undefined while all has been ASCII. */
  encoding: string | undefined;
  #decoder: TextDecoder | undefined;
  #isAtStart = true;
  /** Bytes held back because they are too few to detect the encoding from. */
  #held: Uint8Array = NO_BYTES;

  constructor(label?: string) {
    this.encoding = label && new TextDecoder(label).encoding;
  }

  /** UTF-8 is returned as bytes, unvalidated. A byte order mark is kept. */
  decode(chunk: Uint8Array, isLast: boolean): string | Uint8Array {
    const bytes = this.#held.length ? joined(this.#held, chunk) : chunk;
    const ready = this.#chooseEncoding(bytes, isLast);
    this.#held = new Uint8Array(bytes.subarray(ready));
    if (!this.encoding || this.encoding === 'utf-8' || ready < bytes.length) {
      return bytes.subarray(0, ready);
    }
    const decoder = (this.#decoder ??= new TextDecoder(this.encoding, {
      fatal: true,
      ignoreBOM: true,
    }));
    try {
      // Without `stream`, Node 20 takes Windows-1252 for Latin-1, and loses the euro sign.
      return decoder.decode(bytes, { stream: true }) + (isLast ? decoder.decode() : '');
    } catch {
      throw new DecodingError(`has bytes that are not ${this.encoding}`);
    }
  }

  /** Returns how many of the bytes can be decoded already. */
  #chooseEncoding(bytes: Uint8Array, isLast: boolean): number {
    if (this.#isAtStart) {
      if (bytes.length < SIGNATURE_BYTES && !isLast) return 0;
      const start = String.fromCharCode(...bytes.subarray(0, SIGNATURE_BYTES));
      const signature = Object.entries(NOT_TEXT).find(([first]) => start.startsWith(first));
      if (signature)
        throw new DecodingError(signature[1], start[0] === '\x1f' ? GZIP_HINT : undefined);
      if (/^(\xff\xfe|.\0)/s.test(start)) this.encoding ??= 'utf-16le';
      else if (/^(\xfe\xff|\0.)/s.test(start)) this.encoding ??= 'utf-16be';
      this.#isAtStart = false;
    }
    if (this.encoding) return bytes.length;
    const text = lenient(bytes);
    if (text.length === bytes.length && !text.includes('\ufffd')) return bytes.length;

    // The first character outside ASCII decides: it is UTF-8 if it encodes to the same bytes again.
    const at = bytes.findIndex(byte => byte > 0x7f);
    const [character] = lenient(bytes.subarray(at, at + 4), !isLast);
    if (character === undefined) return at;
    const isUTF8 = new TextEncoder().encode(character).every((byte, i) => byte === bytes[at + i]);
    this.encoding = isUTF8 ? 'utf-8' : FALLBACK_ENCODING;
    return bytes.length;
  }
}

export function joined(first: Uint8Array, second: Uint8Array): Uint8Array {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** A whole file's text without its byte order mark, and the encoding that it was read in. */
export function decodeFile(bytes: Uint8Array): { text: string; encoding: string } {
  const decoder = new ChunkDecoder();
  const decoded = decoder.decode(bytes, true);
  const { encoding = 'utf-8' } = decoder;
  if (typeof decoded === 'string') return { text: decoded.replace(/^\ufeff/, ''), encoding };
  try {
    return { text: new TextDecoder(encoding, { fatal: true }).decode(decoded), encoding };
  } catch {
    throw new DecodingError('starts in UTF-8, but has bytes that are not UTF-8');
  }
}
