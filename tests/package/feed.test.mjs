// `feed`, and `for await` over a pipeline.
import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { columns, open, text } from 'tumblehop';

const SCRIPT = 'CREATE TABLE t (n INT, s VARCHAR); SELECT n, s FROM t';
const ROWS = [
  { n: 1, s: 'a,\n"é"' },
  { n: 2, s: '😀' },
  { n: 3, s: null },
];
const CSV = 'n,s\r\n1,"a,\n""é"""\r\n2,😀\r\n3,';
const JSONL = ROWS.map(row => `${JSON.stringify(row)}\n`).join('');

async function* streamOf(items) {
  yield* items;
}
const byteByByte = content => streamOf([...Buffer.from(content)].map(byte => Uint8Array.of(byte)));
const nextStep = live => live[Symbol.asyncIterator]().next();

for (const [name, source] of Object.entries({
  rows: () => streamOf(ROWS),
  'arrays of rows': () => ReadableStream.from([[], ROWS.slice(0, 2), ROWS.slice(2)]),
  batches: () => streamOf(ROWS.map(({ n, s }) => columns({ n: [n], s: [s] }))),
  'CSV cut anywhere': () => byteByByte(CSV),
  'a JSON array cut anywhere': () => byteByByte(JSON.stringify(ROWS)),
  'gzip cut anywhere': () => byteByByte(gzipSync(JSONL)),
  'a promise of a Response': async () => new Response(JSONL),
  'a Blob': () => new Blob([CSV]),
  'marked text': () => text(streamOf([CSV.slice(5)]), { header: false }),
  'an array': () => ROWS,
  'a string': () => CSV,
})) {
  test(`feed takes ${name}`, async () => {
    // Without a header, only a declaration names the columns.
    const scripts = name === 'marked text' ? [SCRIPT] : [SCRIPT, 'SELECT n, s FROM t'];
    for (const live of scripts.map(script => open(script, { t: [] }))) {
      await live.feed('t', source());
      assert.deepEqual(live.read().rows, ROWS);
    }
  });
}

test('rows are inserted as they come, with other writes between them', async () => {
  for (const isLines of [false, true]) {
    const [live, pipe] = [open(SCRIPT), new PassThrough()];
    const source = isLines ? createInterface({ input: pipe }) : pipe;
    const fed = live.feed('t', text(source, { format: 'csv' }));
    pipe.write('n,s\n1,a\n2,');
    assert.deepEqual((await nextStep(live)).value.changes[0].row, { n: 1, s: 'a' });
    live.insert('t', { s: 'between', n: 9 });
    pipe.end('b\n');
    await fed;
    assert.deepEqual(live.read().column('s'), ['a', 'between', 'b']);
  }
});

test('feed waits for a slow reader, which misses nothing', async () => {
  const live = open('CREATE TABLE t (n INT); SELECT COUNT(*) AS n FROM t');
  let [pulled, seen] = [0, 0];
  async function* rows() {
    for (; pulled < 40_000; pulled++) yield { n: 1 };
  }
  const steps = live[Symbol.asyncIterator]();
  const fed = live.feed('t', rows()).then(live.end);
  for (let turns = 0; turns < 100; turns++) await turn();
  assert.ok(pulled > 0 && pulled < 20_000, `${pulled} rows were pulled`);
  for await (const { changes } of steps) {
    for (const change of changes) {
      assert.equal(change.before.n, seen);
      seen = change.row.n;
    }
  }
  await fed;
  assert.equal(seen, 40_000);
});

test('leaving the loop lets feed go on', async () => {
  const live = open(SCRIPT);
  const steps = live[Symbol.asyncIterator]();
  for (let n = 0; n < 20; n++) live.insert('t', { n });
  const fed = live.feed('t', streamOf(ROWS));
  await turn();
  await steps.return();
  await fed;
  assert.equal(live.read().length, 23);
});

test('other writes warn once of a reader that is far behind', context => {
  const warn = context.mock.method(console, 'warn', () => {});
  const live = open(SCRIPT, {}, { store: false });
  live[Symbol.asyncIterator]();
  const steps = Array.from({ length: 10_010 }, (_, n) => live.insert('t', { n, s: '' }));
  assert.deepEqual(
    steps.flatMap(step => step.warnings.map(it => it.code)),
    ['unbounded'],
  );
  assert.match(warn.mock.calls[0].arguments[0], /10000 steps behind/);
});

test('abort, end and close cancel a quiet source', async () => {
  for (const stop of ['abort', 'end', 'close']) {
    for (const first of [ROWS[0], 'n\n']) {
      const [live, controller] = [open(SCRIPT), new AbortController()];
      let isCancelled = false;
      const source = new ReadableStream({
        start: stream => stream.enqueue(first),
        cancel: () => void (isCancelled = true),
      });
      const fed = live.feed('t', source, { signal: controller.signal });
      await turn();
      if (stop === 'abort') controller.abort();
      else live[stop]();
      await assert.rejects(fed, stop === 'abort' ? { name: 'AbortError' } : { code: 'closed' });
      assert.ok(isCancelled);
    }
  }
});

test('a failing source or a bad row rejects feed, and the pipeline goes on', async () => {
  const [live, cause] = [open(SCRIPT), new Error('reset')];
  async function* failing() {
    yield ROWS[0];
    throw cause;
  }
  await assert.rejects(live.feed('t', failing()), { code: 'data', cause });
  await assert.rejects(live.feed('t', new Response('n\nx\n')), /line 2/);
  await assert.rejects(live.feed('t', new Response('', { status: 404 })), /404/);
  await assert.rejects(live.feed('t', new Response('n,_op\n1,delete\n')), { code: 'data' });
  await assert.rejects(live.feed('u', streamOf([])), { code: 'unknown-table' });
  assert.deepEqual(live.read().rows, [ROWS[0]]);

  const lenient = open(SCRIPT, {}, { onBadRow: 'reject' });
  const [step] = await Promise.all([
    nextStep(lenient),
    lenient.feed('t', new Response('n\nx\n4\n')),
  ]);
  assert.deepEqual(
    step.value.rejected.map(row => row.index),
    [0],
  );
  assert.deepEqual(lenient.read().column('n'), [4]);
});

test('a rejected row has its position in the stream', async () => {
  const [live, indexes] = [open(SCRIPT, {}, { onBadRow: 'reject' }), []];
  live.subscribe(step => indexes.push(...step.rejected.map(row => row.index)));
  const rows = Array.from({ length: 3000 }, (_, n) => ({ n: n === 2500 ? 'x' : n }));
  await live.feed('t', streamOf(rows));
  assert.deepEqual(indexes, [2500]);
});

test('a loop gets the steps in order, and ends with the pipeline or throws what closed it', async () => {
  const collect = async (live, seen = []) => {
    for await (const { changes } of live) seen.push(...changes.map(change => change.row.n));
    return seen;
  };
  const live = open(SCRIPT);
  live.subscribe(({ changes }) => changes[0]?.row.n === 1 && live.insert('t', { n: 2 }));
  const all = collect(live);
  live.insert('t', { n: 1 });
  live.close();
  assert.deepEqual([await all, await collect(live)], [[1, 2], []]);

  const [small, seen] = [open(SCRIPT, {}, { limits: { resultRows: 1 } }), []];
  const failed = collect(small, seen);
  small.insert('t', { n: 1 });
  assert.throws(() => small.insert('t', { n: 2 }), { code: 'limit' });
  await assert.rejects(failed, { code: 'limit' });
  assert.deepEqual(seen, [1]);
});
