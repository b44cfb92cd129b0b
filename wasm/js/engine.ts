// Creates and shares instances of the wasm module, and translates their errors and traps.
import { createGlue, type Glue } from '../generated/glue.js';
import { TumblehopError } from './error.js';
import { createError } from './create-error.js';
import { describeThrown } from './inspect.js';
import { isRawDiagnostic, toError } from './output/report.js';

/** Wasm memory never shrinks, so an instance that has grown past this is not reused. */
const LARGE_BYTES = 128 << 20;

let compile: (() => WebAssembly.Module) | undefined;
let module: WebAssembly.Module | undefined;

/** Each entry point says where its wasm comes from. It is compiled on first use. */
export function provideWasm(source: () => WebAssembly.Module): void {
  compile = source;
}

function compiled(): WebAssembly.Module {
  if (!compile) {
    throw createError('argument', 'tumblehop/slim has no wasm until init() has finished.', {
      hint: "Call `await init(url)` first, or import from 'tumblehop', which needs no set-up.",
    });
  }
  try {
    return (module ??= compile());
  } catch (cause) {
    throw createError(
      'unsupported',
      `WebAssembly could not be compiled: ${describeThrown(cause)}.`,
      {
        hint: "A content security policy must allow 'wasm-unsafe-eval' in script-src.",
        cause,
      },
    );
  }
}

/** An object that owns wasm memory. */
interface Owned {
  free(): void;
  /** Detaches it from its memory without calling into wasm. */
  __destroy_into_raw?(): number;
}

export class Engine {
  readonly wasm: Glue = createGlue();
  readonly #memory = this.wasm.initSync({ module: compiled() }).memory;
  #bytes = new Uint8Array(0);
  #doubles = new Float64Array(0);
  #hasTrapped = false;
  /** Thrown in place of the diagnostic in which wasm quotes it, which lacks its `cause` or code. */
  lastSourceError: { error: TumblehopError; quoted: string } | undefined;

  /** A view is valid only until wasm runs again, because growing the memory detaches it. */
  get bytes(): Uint8Array {
    return this.#bytes.length ? this.#bytes : (this.#bytes = new Uint8Array(this.#memory.buffer));
  }

  get doubles(): Float64Array {
    if (!this.#doubles.length) this.#doubles = new Float64Array(this.#memory.buffer);
    return this.#doubles;
  }

  get isRetired(): boolean {
    return this.#hasTrapped || this.bytes.length > LARGE_BYTES;
  }

  /** Whether `thrown` aborted wasm in mid-call, as opposed to being an error that it returned. */
  static isTrap(thrown: unknown): boolean {
    return !(thrown instanceof TumblehopError || isRawDiagnostic(thrown));
  }

  /** The error to show for whatever a call into wasm threw. */
  translateError(thrown: unknown): TumblehopError {
    if (thrown instanceof TumblehopError) return thrown;
    if (isRawDiagnostic(thrown)) {
      const last = this.lastSourceError;
      return last && thrown.message.includes(last.quoted) ? last.error : toError(thrown);
    }
    this.#hasTrapped = true;
    // A phone may refuse memory long before the limit, so any large instance is taken to be full.
    const isFull = this.bytes.length > LARGE_BYTES || thrown instanceof RangeError;
    const message = `The engine stopped with ${describeThrown(thrown)}.`;
    const hint = isFull
      ? 'It ran out of memory or stack. Work on less at once. Other calls still work.'
      : 'This is a fault in tumblehop: please report it with the script. Other calls still work.';
    return createError(isFull ? 'limit' : 'internal', message, { hint, cause: thrown });
  }

  call<T>(action: (wasm: Glue) => T): T {
    try {
      return action(this.wasm);
    } catch (thrown) {
      throw this.translateError(thrown);
    }
  }

  /** After a trap an object may be inconsistent, so it is left to be collected with the instance. */
  free(owned: Owned): void {
    if (this.#hasTrapped) owned.__destroy_into_raw?.();
    else owned.free();
  }
}

/** Shares one instance until it traps or grows large. Browsers allow too few to give each call one. */
class SharedEngine {
  #current: Engine | undefined;

  acquire(): Engine {
    this.releaseIfRetired();
    return (this.#current ??= new Engine());
  }

  /** Drops the reference, so that the instance's memory is freed once its last user is done. */
  releaseIfRetired(): void {
    if (this.#current?.isRetired) this.#current = undefined;
  }
}

/** Separate, so that a long-lived pipeline does not pin the memory of a large one-shot call. */
export const liveEngines = new SharedEngine();
export const oneShotEngines = new SharedEngine();

export function withOneShotEngine<T>(action: (wasm: Glue, engine: Engine) => T): T {
  const engine = oneShotEngines.acquire();
  try {
    return engine.call(wasm => action(wasm, engine));
  } finally {
    oneShotEngines.releaseIfRetired();
  }
}
