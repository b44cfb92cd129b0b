// Instances of the wasm module, and what becomes of an error or a trap inside one.
import { createGlue, type Glue } from '../generated/glue.js';
import { TumblehopError } from './error.js';
import { describeThrown, fault } from './faults.js';
import { isRawDiagnostic, toError } from './output/report.js';

/** Wasm memory never shrinks, so an instance that has grown past this takes no new work. */
const LARGE_BYTES = 128 << 20;

let compile: (() => WebAssembly.Module) | undefined;
let module: WebAssembly.Module | undefined;

/** Each entry point says where its wasm comes from. It is compiled on first use. */
export function provideWasm(source: () => WebAssembly.Module): void {
  compile = source;
}

function compiled(): WebAssembly.Module {
  if (!compile) {
    throw fault('argument', 'tumblehop/slim has no wasm until init() has finished.', {
      hint: "Call `await init(url)` first, or import from 'tumblehop', which needs no set-up.",
    });
  }
  try {
    return (module ??= compile());
  } catch (cause) {
    throw fault('unsupported', `WebAssembly could not be compiled: ${describeThrown(cause)}.`, {
      hint: "A content security policy must allow 'wasm-unsafe-eval' in script-src.",
      cause,
    });
  }
}

/** Something in wasm memory. */
interface Owned {
  free(): void;
  /** wasm-bindgen's way to let go of it without entering wasm. */
  __destroy_into_raw?(): number;
}

export class Engine {
  readonly wasm: Glue = createGlue();
  readonly #memory = this.wasm.initSync({ module: compiled() }).memory;
  #bytes = new Uint8Array(0);
  #doubles = new Float64Array(0);
  #hasTrapped = false;
  /** What a source last reported. It is thrown in place of its copy, which has lost the cause. */
  lastFault: TumblehopError | undefined;

  /** A view is good only until wasm runs again, because growth empties it. */
  get bytes(): Uint8Array {
    return this.#bytes.length ? this.#bytes : (this.#bytes = new Uint8Array(this.#memory.buffer));
  }

  get doubles(): Float64Array {
    if (!this.#doubles.length) this.#doubles = new Float64Array(this.#memory.buffer);
    return this.#doubles;
  }

  get isSpent(): boolean {
    return this.#hasTrapped || this.bytes.length > LARGE_BYTES;
  }

  /** Whether `thrown` broke off wasm in mid-call, rather than being its answer. */
  static isTrap(thrown: unknown): boolean {
    return !(thrown instanceof TumblehopError || isRawDiagnostic(thrown));
  }

  /** The error to show for whatever a call into wasm threw. */
  explain(thrown: unknown): TumblehopError {
    if (thrown instanceof TumblehopError) return thrown;
    if (isRawDiagnostic(thrown)) {
      if (this.lastFault?.diagnostic.message === thrown.message) return this.lastFault;
      return toError(thrown);
    }
    this.#hasTrapped = true;
    // A phone may refuse memory long before the limit, so any large instance is taken to be full.
    const isFull = this.bytes.length > LARGE_BYTES || thrown instanceof RangeError;
    const message = `The engine stopped with ${describeThrown(thrown)}.`;
    const hint = isFull
      ? 'It ran out of memory or stack. Work on less at once. Other calls still work.'
      : 'This is a fault in tumblehop: please report it with the script. Other calls still work.';
    return fault(isFull ? 'limit' : 'internal', message, { hint, cause: thrown });
  }

  call<T>(action: (wasm: Glue) => T): T {
    try {
      return action(this.wasm);
    } catch (thrown) {
      throw this.explain(thrown);
    }
  }

  /** After a trap an object may be half changed, so it is left for the instance to take with it. */
  free(owned: Owned): void {
    if (this.#hasTrapped) owned.__destroy_into_raw?.();
    else owned.free();
  }
}

/** Hands out one instance until it is spent. Browsers allow too few for one each. */
class Supply {
  #current: Engine | undefined;

  take(): Engine {
    this.tidy();
    return (this.#current ??= new Engine());
  }

  /** Lets a spent instance go, so that its memory is freed with its last user. */
  tidy(): void {
    if (this.#current?.isSpent) this.#current = undefined;
  }
}

/** Pipelines live apart from one-shot calls, whose memory can then be given back. */
export const liveEngines = new Supply();
export const scratchEngines = new Supply();

export function onScratch<T>(action: (wasm: Glue, engine: Engine) => T): T {
  const engine = scratchEngines.take();
  try {
    return engine.call(wasm => action(wasm, engine));
  } finally {
    scratchEngines.tidy();
  }
}
