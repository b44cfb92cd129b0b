// The default limits stop each runaway before the 4 GiB of a wasm memory are used up.
import assert from 'node:assert/strict';
import { hop, open, query, queryAsync } from 'tumblehop';
import { cappedAt, refused, valueOf } from './capped.mjs';
import { counted, list, range, RUNAWAYS } from './hostile.mjs';

const test = cappedAt({ seconds: 300, megabytes: 4096 });
const t = counted(30_000);

for (const [name, [limit, script]] of Object.entries(RUNAWAYS)) {
  test(name, () => refused(() => query(script, { t }), RegExp(`raise limits.${limit}`)));
}

test('a pipeline that fills its memory leaves room for its neighbour', () => {
  const script = `SELECT ${list(13, at => `a.n + ${at}`)} FROM t a JOIN t b ON a.n % 9 = b.n % 9`;
  refused(() => open(script, { t }), /memoryBytes/);
});

test('an expression with so many terms that their values would fill the memory', () => {
  const script = `SELECT COUNT(*) FROM t WHERE ${list(300_000, () => '-(-n)<0', ' OR ')}`;
  assert.equal(valueOf(script, { t: counted(1024) }), 0);
});

test('windows without SQL are counted once, however many rows share them', () => {
  const rows = range(60, at => ({ at }));
  assert.equal(hop(rows, { time: 'at', size: '100s', slide: '1ms' }).length, 100_000 + 59);
});

test('a CSV too long for a string', () => {
  refused(() => query("SELECT REPEAT('x', 1000000) FROM t", { t }).toCSV(), /512 MB/);
});

test('a stream of more rows than memory holds', async () => {
  async function* rows() {
    for (let count = 0; count < 3000; count++) yield range(10_000, n => ({ n }));
  }
  const before = process.memoryUsage().heapUsed;
  const table = await queryAsync('SELECT COUNT(*) AS n FROM t', { t: rows() });
  assert.deepEqual(table.rows, [{ n: 30e6 }]);
  assert.ok(process.memoryUsage().heapUsed - before < 500e6);
});
