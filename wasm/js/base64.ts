// Decodes base64. The site imports this too, so it must import nothing from the package.

type Bytes = Uint8Array<ArrayBuffer>;

/** Damaged text throws in browsers, but Node's `Buffer` skips what it can't read. */
export function decodeBase64(base64: string): Bytes {
  const { fromBase64 } = Uint8Array as { fromBase64?(text: string): Bytes };
  // Through `globalThis`, so that no bundler adds a polyfill.
  let bytes = fromBase64?.(base64) ?? globalThis.Buffer?.from(base64, 'base64');
  if (!bytes) {
    const text = atob(base64);
    bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  }
  return bytes;
}
