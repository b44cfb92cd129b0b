// Tests under a cap on time and memory. `node --test` gives each file a process of its own.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import v8 from 'node:v8';
import vm from 'node:vm';
import { open, query } from 'tumblehop';
import { collectUntil, failure } from '../support/expect.mjs';

const PAGES_IN_A_MB = 16;

/**
 * Gives a `test` whose body may take so long and so much, and after which an older pipeline and a
 * new query must still work. The caps are far above the need: they catch what would never end.
 */
export function cappedAt({ seconds, megabytes }) {
  v8.setFlagsFromString(`--wasm-max-mem-pages=${megabytes * PAGES_IN_A_MB}`);
  const timeout = seconds * 1000;
  return (name, body) =>
    test(name, { timeout }, async () => {
      const bystander = open('SELECT SUM(n) AS total FROM t', { t: { n: 1 } });
      // A test's own timeout can't stop code that never yields.
      await vm.runInNewContext('body()', { body }, { timeout });
      assert.equal(bystander.insert('t', { n: 2 }).changes[0].row.total, 3);
      assert.deepEqual(query('SELECT 1 AS n').rows, [{ n: 1 }]);
      bystander.close();
      assert.ok(process.resourceUsage().maxRSS / 1024 < 2 * megabytes, 'it took too much memory');
      await collectUntil(() => true);
    });
}

/** For `assert.throws`: a `limit` error with a hint, which is not what is left of a trap. */
export const pastLimit =
  (...patterns) =>
  error => {
    failure('limit', /\n {2}hint: /, ...patterns)(error);
    assert.ifError(error.cause);
    return true;
  };

export const refused = (action, ...patterns) => assert.throws(action, pastLimit(...patterns));

/** The first value of a script's result. */
export const valueOf = (...call) => Object.values(query(...call).rows[0])[0];
