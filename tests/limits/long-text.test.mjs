// Rows with much text: what they count against, and what their refusal leaves behind.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, query, queryAsync } from 'tumblehop';
import { failure } from '../support/expect.mjs';

const TABLE = 'CREATE TABLE t (n INT, s VARCHAR);';
const GIANT = 'x'.repeat(34e6);
const LOW = { limits: { memoryBytes: 4e6 } };
const long = n => ({ n, s: `${n}`.padEnd(300_000, 'x') });
const range = (length, make) => Array.from({ length }, (_, n) => make(n));

const OVERSIZED = {
  objects: [{ n: 2 }, { n: 0, s: GIANT }, { n: 3 }],
  CSV: `n,s\n2,\n0,${GIANT}\n3,\n`,
  'JSON Lines': `{"n":2}\r\n{"n":0,"s":"${GIANT}"}\r\n{"n":3}`,
};

for (const [form, rows] of Object.entries(OVERSIZED)) {
  test(`an oversized row of ${form} changes nothing, or is rejected alone`, () => {
    const live = open(`${TABLE} SELECT n FROM t`, { t: { n: 1 } });
    assert.throws(() => live.insert('t', rows), failure('limit', /32 MB/));
    live.insert('t', { n: 4, s: 'a' });
    assert.deepEqual(live.read().column('n'), [1, 4]);

    const table = query('SELECT n FROM t', { t: rows }, { onBadRow: 'reject' });
    assert.deepEqual(table.column('n'), [2, 3]);
    assert.deepEqual(
      table.rejected.map(({ index, reason }) => [index, reason]),
      [[1, 'data']],
    );
  });
}

test('a call that is too large for the pipeline leaves it open', () => {
  const live = open(`${TABLE} SELECT n, s FROM t`, { t: { n: 1 } }, { ...LOW, clock: 'manual' });
  const wide = Object.fromEntries(range(20_000, n => [`c${n}`, n]));
  for (const rows of [range(10, long), range(300_000, n => ({ n })), wide]) {
    assert.throws(() => live.insert('t', rows), failure('limit'));
    live.advanceClock(1);
  }
  live.insert('t', long(2));
  assert.deepEqual(live.read().column('n'), [1, 2]);
});

test('text that is held counts against memoryBytes', () => {
  const live = open(`${TABLE} SELECT * FROM t`, {}, LOW);
  let held = 0;
  const fill = () => range(100, n => (live.insert('t', long(n)), (held = live.stats().bytes)));
  assert.throws(fill, failure('limit', /memoryBytes/));
  assert.ok(held > 1e6 && held < 4e6, `${held} bytes were held`);
  assert.throws(live.read, failure('closed'));
});

test('text that is no longer held does not', () => {
  const live = open(`${TABLE} SELECT * FROM t KEEP 4 ROWS`, {}, LOW);
  range(100, n => live.insert('t', long(n)));
  assert.deepEqual(live.read().column('n'), [96, 97, 98, 99]);
});

test('nor does the text of a stream, which is held only until its types are known', async () => {
  async function* t() {
    for (let n = 0; n < 100; n++) yield `${JSON.stringify(long(n))}\n`;
  }
  const table = await queryAsync(
    'SELECT COUNT(*) AS n FROM t',
    { t: t() },
    { limits: { memoryBytes: 8e6 } },
  );
  assert.deepEqual(table.rows, [{ n: 100 }]);
});

test('the text of rejected rows does', () => {
  const t = range(40, n => ({ n: 'none', s: long(n).s }));
  assert.throws(
    () => query(`CREATE TABLE t (n INT); SELECT * FROM t`, { t }, { ...LOW, onBadRow: 'reject' }),
    failure('limit', /rejected rows/),
  );
});
