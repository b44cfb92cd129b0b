// What becomes of wasm memory, and of a trap inside it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { columns, open, query, queryAsync } from 'tumblehop';
import { collectUntil, failure, watchMemories } from '../support/expect.mjs';

const wasmBytes = watchMemories();
const MB = 1 << 20;
const numbers = length => columns({ n: Float64Array.from({ length }, (_, n) => n) });

test('an aggregate over a stream needs memory for its result, not for the stream', async () => {
  const chunk = `k,${'x'.repeat(97)}\n`.repeat(10_000);
  async function* t() {
    yield 'key,filler\n';
    for (let count = 0; count < 50; count++) yield chunk;
  }
  const { rows } = await queryAsync('SELECT key, COUNT(*) AS n FROM t GROUP BY key', { t: t() });
  assert.deepEqual(rows, [{ key: 'k', n: 500_000 }]);
  assert.ok(wasmBytes() < 16 * MB, `${wasmBytes()} bytes for a stream of 50 MB`);
});

test('a large query gives its memory back, though its table is kept', async () => {
  const table = query('SELECT n, n + 1, n + 2, n + 3, n + 4, n + 5 FROM t', { t: numbers(3e6) });
  await collectUntil(() => wasmBytes() < 16 * MB);
  assert.equal(table.column('n').at(-1), 3e6 - 1);
});

for (const keep of ['ALL', '1 HOUR']) {
  test(`a pipeline with KEEP ${keep} that is dropped without close is freed`, async () => {
    const anchor = open('SELECT 1');
    const sizes = [];
    for (let round = 0; round < 8; round++) {
      open(`SELECT * FROM t KEEP ${keep}`, { t: numbers(50_000) });
      for (let pass = 0; pass < 2; pass++) await collectUntil(() => true);
      sizes.push(wasmBytes());
    }
    assert.ok(sizes[7] - sizes[2] < MB, `memory grew: ${sizes}`);
    assert.ok(!process.getActiveResourcesInfo().includes('Timeout'));
    anchor.close();
  });
}

test('a pipeline with a listener outlives the last reference to it', async () => {
  const received = [];
  open('SELECT * FROM t KEEP 300 MILLIS', { t: { n: 1 } }).subscribe(step => received.push(step));
  await collectUntil(() => true);
  await new Promise(resolve => setTimeout(resolve, 400));
  assert.equal(received[0]?.changes[0].op, 'delete');
});

test('a trap is an error, and all other work goes on', ({ mock }) => {
  const script = `CREATE TABLE t (ts TIMESTAMP); SELECT ts AT TIME ZONE 'Europe/Berlin' FROM t`;
  const [struck, bystander] = [open(script), open(script)];
  // No input makes the engine trap, so the host does, in the middle of a call.
  const trap = mock.getter(Intl.DateTimeFormat.prototype, 'format', () => {
    throw new WebAssembly.RuntimeError('unreachable');
  });
  assert.throws(() => query(script, { t: { ts: 0 } }), failure('internal', /unreachable/));
  assert.throws(() => struck.insert('t', { ts: 0 }), failure('internal'));
  trap.mock.restore();

  assert.throws(struck.read, failure('closed'));
  assert.equal(bystander.insert('t', { ts: 0 }).changes.length, 1);
  assert.equal(query(script, { t: { ts: 0 } }).length, 1);
  assert.equal(open(script, { t: { ts: 0 } }).read().length, 1);
});
