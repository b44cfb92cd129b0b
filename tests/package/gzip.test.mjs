// Gzipped data in `queryAsync`.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { open, query, queryAsync, text } from 'tumblehop';
import { failure } from '../support/expect.mjs';

const ALL = 'SELECT * FROM t';
const PACKED = gzipSync('n\n1\n2\n');
const byByte = bytes =>
  Readable.from([[], ...[...bytes].map(byte => [byte])].map(it => Uint8Array.from(it)));
const FORMS = [bytes => bytes, bytes => new Blob([bytes]), bytes => new Response(bytes), byByte];

test('bytes, Blobs and streams are unpacked, wherever their chunks end', async () => {
  for (const form of FORMS) {
    assert.deepEqual((await queryAsync(ALL, { t: form(PACKED) })).column('n'), [1, 2]);
  }
});

test('the options of text apply to what is unpacked, and files may be mixed', async () => {
  const files = [gzipSync(Uint8Array.of(0xa3, 0x0a)), new Blob(['b'])];
  const t = text(files, { format: 'lines', encoding: 'windows-1250' });
  assert.deepEqual((await queryAsync(ALL, { t })).column('line'), ['Ł', 'b']);
});

test('all of a file settles its types, and progress is of its packed bytes', async () => {
  const numbers = Array.from({ length: 60_000 }, (_, n) => n);
  const t = new Blob([gzipSync(`n\n${numbers.join('\n')}\n0.5`)]);
  const reports = [];
  const onProgress = progress => reports.push(progress);
  const { rows } = await queryAsync('SELECT SUM(n) AS n FROM t', { t }, { onProgress });
  assert.deepEqual(rows, [{ n: (59_999 * 60_000) / 2 + 0.5 }]);
  assert.deepEqual(reports.at(-1), { bytes: t.size, fraction: 1 });
});

test('a file is unpacked again when a date makes the query start again', async () => {
  const t = new Blob([gzipSync(`d\n${'2026-01-01\n'.repeat(30_000)}3/4/2026\n14/4/2026`)]);
  const script = 'CREATE TABLE t (d DATE); SELECT COUNT(*) AS n, MAX(d) AS d FROM t';
  assert.deepEqual((await queryAsync(script, { t })).rows, [{ n: 30_002, d: '2026-04-14' }]);
});

test('a damaged file is an error, and never part of a result', async () => {
  const wrongSum = Buffer.from(PACKED);
  wrongSum[wrongSum.length - 6] ^= 1;
  for (const form of FORMS) {
    for (const bytes of [PACKED.subarray(0, -3), PACKED.subarray(0, 2), wrongSum]) {
      const isDamaged = failure('data', /input t starts as gzip, but is damaged or cut short/);
      await assert.rejects(queryAsync(ALL, { t: form(bytes) }), isDamaged);
    }
  }
});

test("a stream's own failure is not blamed on gzip", async () => {
  async function* broken() {
    yield PACKED.subarray(0, 12);
    throw new Error('the line is down');
  }
  await assert.rejects(queryAsync(ALL, { t: broken() }), failure('data', /the line is down/));
});

test('a file that unpacks to too much is refused', async () => {
  const t = gzipSync(Buffer.alloc(40 * 2 ** 20, 'x'));
  await assert.rejects(queryAsync(ALL, { t }), failure('limit', /250 times its size/));
});

test('the synchronous calls say what to use', () => {
  assert.throws(() => query(ALL, { t: PACKED }), failure('data', /gzip.*queryAsync/s));
  assert.throws(() => open(ALL, { t: PACKED }), failure('data', /gzip.*queryAsync/s));
});
