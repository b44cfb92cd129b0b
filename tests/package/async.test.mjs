// `queryAsync`: Blobs, streams, progress and abort.
import assert from 'node:assert/strict';
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { query, queryAsync } from 'tumblehop';
import { failure } from '../support/expect.mjs';

const ALL = 'SELECT * FROM t';
const csvOf = count =>
  `n,word\n${Array.from({ length: count }, (_, n) => `${n},é🎉${n % 7}\n`).join('')}`;

async function* cut(whole, size) {
  for (let at = 0; at < whole.length; at += size) yield whole.slice(at, at + size);
}

const csv = csvOf(500);
const FORMS = {
  'a Blob': () => new Blob([csv]),
  'a Response': () => new Response(csv),
  'a ReadableStream': () => new Blob([csv]).stream(),
  'a Node stream': () => Readable.from([Buffer.from(csv)]),
  'bytes cut inside characters': () => cut(new TextEncoder().encode(csv), 7),
  'text cut inside characters': () => cut(csv, 3),
  'a stream of rows': () => Readable.from(query(ALL, { t: csv }).rows),
  'a stream of arrays of rows': () => cut(query(ALL, { t: csv }).rows, 7),
  'plain text': () => csv,
};

for (const [name, make] of Object.entries(FORMS)) {
  test(`${name} gives what query gives`, async () => {
    const expected = Array.from({ length: 500 }, (_, n) => ({ n, word: `é🎉${n % 7}` }));
    assert.deepEqual((await queryAsync(ALL, { t: make() })).rows, expected);
  });
}

const lateWord = `${csvOf(60_000)}many,x\n`;

test('a Blob is read twice, so its last row counts for its types', async () => {
  const table = await queryAsync(ALL, { t: new Blob([lateWord]) });
  assert.deepEqual([table.columns[0].type, table.length], ['VARCHAR', 60_001]);
});

test('a stream takes its types from its first rows, and a misfit says what to declare', async () => {
  const misfit = failure('data', /many/, /CREATE TABLE t/);
  await assert.rejects(queryAsync(ALL, { t: cut(lateWord, 9000) }), misfit);
});

test('a long stream of rows loses none, and a fault in it has its row', async () => {
  const rows = Array.from({ length: 50_000 }, (_, n) => ({ n }));
  assert.deepEqual((await queryAsync(ALL, { t: cut(rows, 777) })).rows, rows);
  const last = row => queryAsync(ALL, { t: cut([...rows, row], 777) });
  await assert.rejects(last({ n: 'many' }), failure('data', /row 50001/, /CREATE TABLE t/));
  const broken = Object.defineProperty({}, 'n', { enumerable: true, get: assert.fail });
  await assert.rejects(last(broken), failure('data', /Row 50001/));
});

test('a pause settles the types too', async () => {
  async function* t() {
    yield 'n,m\n1,1\n2,2\n';
    await sleep(600);
    yield 'many,3\n';
  }
  await assert.rejects(queryAsync(ALL, { t: t() }), failure('data', /many/));
});

test('progress rises to 1, and timers run meanwhile', async () => {
  const [blob, reports] = [new Blob([csvOf(400_000)]), []];
  let ticks = 0;
  const timer = setInterval(() => ticks++, 0);
  const onProgress = progress => reports.push({ ...progress, ticks });
  await queryAsync('SELECT COUNT(*) FROM t', { t: blob }, { onProgress });
  clearInterval(timer);
  const fractions = reports.map(report => report.fraction);
  assert.deepEqual(
    fractions,
    fractions.toSorted((a, b) => a - b),
  );
  assert.ok(fractions.some(fraction => fraction > 0 && fraction < 1));
  assert.deepEqual([fractions.at(-1), reports.at(-1).bytes], [1, blob.size]);
  assert.ok(reports.at(-1).ticks > reports[0].ticks);
});

for (const start of [[], ['n\n1\n'], [{ n: 1 }, { n: 2 }]]) {
  test(`abort stops and cancels a stream that hangs after ${start.length} chunks`, async () => {
    let isCancelled = false;
    const t = new ReadableStream({
      start: stream => start.forEach(chunk => stream.enqueue(chunk)),
      cancel: () => void (isCancelled = true),
    });
    const controller = new AbortController();
    setTimeout(() => controller.abort(), 20);
    await assert.rejects(queryAsync(ALL, { t }, { signal: controller.signal }), {
      name: 'AbortError',
    });
    assert.ok(isCancelled);
  });
}

test('abort stops rows that are in memory, with its reason', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort('enough') };
  await assert.rejects(
    queryAsync(ALL, { t: csvOf(300_000) }, options),
    reason => reason === 'enough',
  );
});

test('a stream that breaks gives an error, never a partial result', async () => {
  const cause = new Error('connection lost');
  async function* t(first) {
    yield first;
    throw cause;
  }
  for (const first of [csv, { n: 1 }]) {
    await assert.rejects(queryAsync(ALL, { t: t(first) }), { code: 'data', cause });
  }
});

test('an error page is not read as rows', async () => {
  const t = new Response('Not found', { status: 404 });
  await assert.rejects(queryAsync(ALL, { t }), failure('argument', /404/));
});

test('a missing file is an error even while another input is silent', async () => {
  const inputs = { quiet: new Readable({ read() {} }), t: createReadStream('no such file') };
  await assert.rejects(queryAsync(ALL, inputs), failure('data', /ENOENT/));
  assert.ok(inputs.quiet.destroyed);
});

test('many queries can run at once', async () => {
  const counts = Array.from({ length: 200 }, (_, count) => count + 1);
  const tables = await Promise.all(
    counts.map(count => queryAsync(ALL, { t: new Blob([csvOf(count)]) })),
  );
  assert.deepEqual(
    tables.map(table => table.length),
    counts,
  );
});

for (const [name, script] of Object.entries({
  'at the end': 'SELECT COUNT(*) FROM t a JOIN t b ON (a.n * b.n) % 7 = 3',
  'a row at a time':
    'SELECT COUNT(*) FROM (SELECT a.n FROM t a JOIN t b ON a.n * b.n = 6) KEEP 5 ROWS',
})) {
  test(`a join that works ${name} gives way, and can be aborted`, async () => {
    // The rows are eight batches, read twice, so a twentieth turn can come only from inside the join.
    const t = Array.from({ length: 15_000 }, (_, n) => ({ n }));
    const controller = new AbortController();
    let turns = 0;
    const onProgress = () => ++turns === 20 && controller.abort();
    const options = { signal: controller.signal, onProgress };
    await assert.rejects(queryAsync(script, { t }, options), { name: 'AbortError' });
  });
}
