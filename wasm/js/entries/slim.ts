// `tumblehop/slim`: the same API without the wasm, for those who would rather serve that themselves.
import { provideWasm } from '../engine.js';
import { createError } from '../create-error.js';
import { describeThrown, isObject, tagOf } from '../inspect.js';
import { asBytes } from '../input/bytes.js';

export * from '../api.js';

/**
 * Loads the file `tumblehop/wasm`. Every other function works once this has resolved.
 * @param wasm Its URL, a `Response` for it, its bytes or a `WebAssembly.Module`, or a promise of one.
 * @example
 * const start = (url: string) => init(url).then(() => query('SELECT 1'));
 */
export async function init(wasm: string | object): Promise<void> {
  try {
    const module = await load(await wasm);
    provideWasm(() => module);
  } catch (cause) {
    throw createError('argument', `The wasm could not be loaded: ${describeThrown(cause)}.`, {
      hint: "Pass init() the URL or the bytes of this version's tumblehop/wasm.",
      cause,
    });
  }
}

async function load(wasm: unknown): Promise<WebAssembly.Module> {
  if (tagOf(wasm) === 'WebAssembly.Module') return wasm as WebAssembly.Module;
  const bytes = asBytes(wasm);
  if (bytes) return WebAssembly.compile(bytes as BufferSource);
  if (wasm === undefined) throw new TypeError('init() was given nothing');
  const response = isObject(wasm) && 'ok' in wasm ? (wasm as never) : await fetch(wasm as string);
  if (!response.ok) throw new Error(`${response.url} answered with status ${response.status}`);
  // Compiling while it downloads works only if the server names the type.
  if (response.headers.get('Content-Type') === 'application/wasm') {
    return WebAssembly.compileStreaming(response);
  }
  return WebAssembly.compile(await response.arrayBuffer());
}
