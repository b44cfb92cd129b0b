// Supplies the wasm for entry points that embed it as base64.
import { decodeBase64 } from './base64.js';
import { provideWasm } from './engine.js';

export function provideInlineWasm(base64: string): void {
  provideWasm(() => new WebAssembly.Module(decodeBase64(base64)));
}
