// For entries that carry their wasm inside them, as base64.
import { provideWasm } from './engine.js';

/** By the fastest way that this host has. `Buffer` is not named, or bundlers would add a polyfill. */
function decode(base64: string): Uint8Array<ArrayBuffer> {
  const { fromBase64 } = Uint8Array as { fromBase64?(text: string): Uint8Array<ArrayBuffer> };
  if (fromBase64) return fromBase64(base64);
  if (globalThis.Buffer) return globalThis.Buffer.from(base64, 'base64');
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export function provideInlineWasm(base64: string): void {
  provideWasm(() => new WebAssembly.Module(decode(base64)));
}
