// Runs that would never end, with the limits set low, and times at their extremes.
import assert from 'node:assert/strict';
import { cumulate, hop, open, query, session, tumble } from 'tumblehop';
import { failure } from '../support/expect.mjs';
import { cappedAt, refused, valueOf } from './capped.mjs';
import { counted, range, RUNAWAYS } from './hostile.mjs';

const test = cappedAt({ seconds: 120, megabytes: 512 });
const t = counted(30_000);
const LOW = { resultRows: 200_000, memoryBytes: 2 ** 24, joinPairs: undefined };
const windows = (kind, lengths) => `TABLE(${kind}(TABLE t, DESCRIPTOR(ts), ${lengths}))`;

for (const [name, [limit, script]] of Object.entries(RUNAWAYS)) {
  test(name, () => {
    const limits = { [limit]: LOW[limit] };
    refused(() => query(script, { t }, { limits }), RegExp(`raise limits.${limit}`));
  });
}

test('each limit of a run admits its own figure, and no more', () => {
  for (const [limit, most, from] of [
    ['resultRows', 500, 't'],
    ['joinPairs', 500 * 500, 't a, t b'],
    ['windowsPerRow', 60, windows('HOP', "INTERVAL '1' SECOND, INTERVAL '1' MINUTE")],
  ]) {
    const run = figure =>
      query(`SELECT 1 FROM ${from}`, { t: counted(500) }, { limits: { [limit]: figure } });
    assert.equal(run(most).length, limit === 'windowsPerRow' ? 500 * most : most);
    refused(() => run(most - 1), RegExp(`limit (of|is) ${most - 1}\\.`), RegExp(limit));
  }
});

test('a limit closes its own pipeline, and pairs are counted by the call', () => {
  const live = open(
    'SELECT COUNT(*) FROM a, b',
    { a: counted(100), b: { n: 0 } },
    { limits: { joinPairs: 100 } },
  );
  for (let call = 0; call < 5; call++) live.insert('b', { n: 1 });
  refused(() => live.insert('b', [{ n: 1 }, { n: 2 }]), /joinPairs/);
  assert.throws(live.read, failure('closed'));
});

test('the rows of one call, and those that are rejected, count as memory', () => {
  const script = 'CREATE TABLE t (n INT); SELECT COUNT(*) FROM t';
  const options = { limits: { memoryBytes: 2 ** 20 }, onBadRow: 'reject' };
  refused(() => open(script, {}, options).insert('t', `n\n${'1\n'.repeat(1e6)}`), /one call/);
  refused(() => query(script, { t: `n\n${'x\n'.repeat(1e6)}` }, options), /rejected rows/);
});

for (const kind of ['JOIN', 'FULL JOIN']) {
  for (const keep of ['', 'KEEP 1000000 ROWS']) {
    test(`a ${kind} ${keep} that puts rows off gives every pair`, () => {
      const live = open(`CREATE TABLE a (n INT PRIMARY KEY); CREATE TABLE b (n INT PRIMARY KEY);
        CREATE VIEW pairs AS SELECT a.n AS x, b.n AS y FROM a ${kind} b ON a.n > b.n + 100;
        SELECT COUNT(*) AS n, SUM(x) AS x, SUM(y) AS y FROM pairs ${keep}`);
      const rows = numbers => numbers.map(n => ({ n }));
      const expect = (a, b) => {
        const pairs = a.flatMap(x => b.filter(y => x > y + 100).map(y => [x, y]));
        if (kind === 'FULL JOIN') {
          pairs.push(...a.filter(x => b.every(y => x <= y + 100)).map(x => [x, 0]));
          pairs.push(...b.filter(y => a.every(x => x <= y + 100)).map(y => [0, y]));
        }
        const sum = at => pairs.reduce((total, pair) => total + pair[at], 0);
        assert.deepEqual(live.read().rows, [{ n: pairs.length, x: sum(0), y: sum(1) }]);
      };
      live.insert('a', rows(range(400)));
      live.insert('b', rows(range(300)));
      expect(range(400), range(300));
      live.delete('b', rows(range(200)));
      expect(range(400), range(300).slice(200));
    });
  }
}

for (const kind of ['HOP', 'CUMULATE']) {
  test(`a ${kind} with a tiny step`, () => {
    const from = windows(kind, "INTERVAL '0.001' SECOND, INTERVAL '1' DAY");
    refused(() => query(`SELECT * FROM ${from}`, { t }), /86400000/, /limits.windowsPerRow/);
  });
}

test('windows without SQL: a tiny step, too many rows in all, and fill over centuries', () => {
  const time = 'ts';
  refused(() => hop(t, { time, size: '1 day', slide: '1ms' }), /100000 windows a row/);
  refused(() => cumulate(t, { time, size: '1 day', step: '1ms' }), /100000 windows a row/);
  refused(() => hop(t, { time, size: '1 day', slide: '1s' }), /20000000 rows/);
  const fine = { time, size: '100s', slide: '1ms' };
  const days = range(60, day => ({ ts: day * 86_400_000 }));
  refused(() => hop(days, fine), /5000000 windows/);
  refused(() => hop(counted(60), { ...fine, key: 'n' }), /5000000 windows/);
  const centuries = [{ ts: '1700-01-01' }, { ts: '2099-12-31' }];
  refused(() => tumble(centuries, { time, size: '1s', fill: true }), /5000000 windows/);
  const hours = range(3, n => ({ n, ts: n * 3_600_000 }));
  const keyed = { time, key: 'n', size: '4ms', fill: true };
  refused(() => tumble(hours, keyed), /5000000 windows/);
  refused(() => tumble(hours, { ...keyed, timeZone: 'UTC' }), /5000000 windows/);
  // The calendar repeats every 400 years.
  assert.equal(tumble(centuries, { time, size: '1 day', fill: true }).length, 146_097);
});

test('a clock that leaps a thousand years under KEEP EVERY 1 SECOND', () => {
  const script = 'SELECT COUNT(*) AS n FROM t KEEP EVERY 1 SECOND';
  const live = open(script, { t: { n: 1 } }, { clock: 'manual' });
  assert.deepEqual(live.advanceClock(new Date('2970-01-01')).changes[0].row, { n: 0 });
  const rows = ['2000-01-01', '3000-01-01', '3000-01-01'].map(day => ({ ts: new Date(day) }));
  assert.equal(valueOf(script, { t: rows }), 2);
});

test('times at the ends of the range', () => {
  const ends = [{ ts: '0001-01-01T00:00:00Z' }, { ts: '9999-12-31T23:59:59.999Z' }];
  const holds = (start, ts, end) => start <= new Date(ts) && new Date(ts) < end;
  for (const [kind, lengths, count] of [
    ['TUMBLE', "INTERVAL '7' DAY", 2],
    ['HOP', "INTERVAL '1000000' DAY, INTERVAL '3000000' DAY", 6],
    ['SESSION', "INTERVAL '3000000' DAY", 2],
  ]) {
    const { rows } = query(`SELECT * FROM ${windows(kind, lengths)}`, { t: ends });
    assert.equal(rows.filter(row => holds(row.window_start, row.ts, row.window_end)).length, count);
  }
  const sessions = session(ends, { time: 'ts', gap: '1 day' });
  assert.equal(sessions.filter(({ start, rows, end }) => holds(start, rows[0].ts, end)).length, 2);
  const beyond = query("SELECT ts + INTERVAL '1' DAY AS ts FROM t", { t: ends });
  assert.deepEqual([beyond.rows[1].ts, beyond.warnings[0].code], [null, 'value']);
  const script = 'CREATE TABLE t (ts TIMESTAMP); SELECT * FROM t';
  assert.throws(() => query(script, { t: { ts: new Date(8.64e15) } }), failure('data'));
});

test('a maximum over a whole partition, fed row by row, changes only what it must', () => {
  const live = open('SELECT n, MAX(n) OVER () AS most FROM t', { t: { n: 1e6 } });
  for (let n = 0; n < 100_000; n++) assert.equal(live.insert('t', { n }).changes.length, 1);
  live.insert('t', { n: 2e6 });
  assert.deepEqual(new Set(live.read().column('most')), new Set([2e6]));
});

test('when the device has less memory than the limit, the trap is a limit error', () => {
  const isTrap = error =>
    failure('limit')(error) && error.cause instanceof WebAssembly.RuntimeError;
  assert.throws(() => query(RUNAWAYS.REPEAT[1], { t }), isTrap);
  assert.throws(() => open(RUNAWAYS.REPEAT[1], { t }), isTrap);
});
