// Small helpers for the tests of the package.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import v8 from 'node:v8';
import vm from 'node:vm';
import { TumblehopError } from 'tumblehop';

/** For `assert.throws`: a TumblehopError with this code, whose message matches each pattern. */
export const failure =
  (code, ...patterns) =>
  error => {
    assert.ok(error instanceof TumblehopError, error);
    assert.equal(error.code, code, error.message);
    for (const pattern of patterns) assert.match(error.message, pattern);
    return true;
  };

/** A time of day on one fixed date. */
export const at = time => new Date(`2026-03-04T${time}Z`);

/** Changes as `[op, ...values]`. */
export const brief = step => step.changes.map(({ op, row }) => [op, ...Object.values(row)]);

/** A seeded source of whole numbers below a bound. */
export function seeded(seed) {
  return bound => (seed = (seed * 48271) % 2147483647) % bound;
}

/** Collects garbage until `isDone`, or fails. */
export async function collectUntil(isDone) {
  v8.setFlagsFromString('--expose-gc');
  for (let round = 0; round === 0 || !isDone(); round++) {
    assert.ok(round < 50, 'it was never collected');
    // A weak reference that was read holds on until the next turn, and finalisers take one too.
    await sleep(1);
    vm.runInNewContext('gc')();
    await sleep(1);
  }
}

/** Lists the memory of every wasm instance that is made from now on, weakly. */
export function watchMemories() {
  const memories = [];
  WebAssembly.Instance = class extends WebAssembly.Instance {
    constructor(...args) {
      super(...args);
      memories.push(new WeakRef(this.exports.memory));
    }
  };
  return () => memories.reduce((sum, memory) => sum + (memory.deref()?.buffer.byteLength ?? 0), 0);
}
