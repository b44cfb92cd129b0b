// For entries that carry their wasm inside them, as base64.
import { provideWasm } from './engine.js';

type Bytes = Uint8Array<ArrayBuffer>;

export function provideInlineWasm(base64: string): void {
  // The decoding has no function of its own: the minifier of webpack 5.114 loses it when inlining.
  provideWasm(() => {
    const { fromBase64 } = Uint8Array as { fromBase64?(text: string): Bytes };
    // Through `globalThis`, so that no bundler adds a polyfill.
    let bytes = fromBase64?.(base64) ?? globalThis.Buffer?.from(base64, 'base64');
    if (!bytes) {
      const text = atob(base64);
      bytes = new Uint8Array(text.length);
      for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    }
    return new WebAssembly.Module(bytes);
  });
}
