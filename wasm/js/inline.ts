// Supplies the wasm for entry points that embed it.
import { gunzipSync } from 'fflate/browser';
import { decodeBase64 } from './base64.js';
import { provideWasm } from './engine.js';

/**
 * The wasm is gzipped before it is encoded, because a server's gzip makes a third more of its
 * base64 than of its bytes. `DecompressionStream` is of no use here: `query` can't await.
 */
export function provideInlineWasm(base64: string): void {
  provideWasm(() => new WebAssembly.Module(gunzipSync(decodeBase64(base64)) as BufferSource));
}
