// The wall clock, and the options that let a feed last.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { open } from 'tumblehop';
import { at, brief, failure } from '../support/expect.mjs';
import { root } from '../support/folders.mjs';

const kept = policy => `CREATE TABLE t (n INT); SELECT * FROM t KEEP ${policy}`;
const counts = (emit = '') => `CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '1' MINUTE);
  SELECT window_start, COUNT(*) AS n FROM TUMBLE(t, ts, INTERVAL '10' MINUTE)
  GROUP BY window_start, window_end ${emit}`;

/** A pipeline on a mock wall clock that starts at 10:00, and the steps that it tells of. */
function onMockClock({ mock }, script, options) {
  mock.timers.enable({ apis: ['setTimeout', 'Date'], now: at('10:00').getTime() });
  const [live, heard] = [open(script, {}, options), []];
  live.subscribe(step => heard.push(brief(step)));
  return { live, heard, pass: ms => mock.timers.tick(ms) };
}

test('a window empties on time with no new row', context => {
  const { live, heard, pass } = onMockClock(context, kept('EVERY 5 SECONDS'));
  pass(4000);
  live.insert('t', { n: 1 });
  pass(999);
  assert.equal(live.read().length, 1);
  pass(1);
  pass(60_000);
  assert.deepEqual(heard, [[['insert', 1]], [['delete', 1]]]);
  assert.throws(() => live.advanceClock(0), failure('argument', /wall/));
});

test('many rows share one timer', context => {
  const { live } = onMockClock(context, kept('1 HOUR'));
  const timers = context.mock.method(globalThis, 'setTimeout');
  for (let n = 0; n < 100; n++) live.insert('t', { n });
  assert.equal(timers.mock.callCount(), 1);
  timers.mock.restore();
});

test('an expiry may be further off than a timeout can be', context => {
  const { live, pass } = onMockClock(context, kept('30 DAYS'));
  live.insert('t', { n: 1 });
  pass(29 * 86_400_000);
  assert.equal(live.read().length, 1);
  pass(86_400_000);
  assert.equal(live.read().length, 0);
});

for (const call of ['close', 'end']) {
  test(`the timer keeps Node alive, until ${call}`, () => {
    const program = `const live = require('tumblehop').open('${kept('50 MILLIS')}; SELECT * FROM t KEEP 1 HOUR');
      live.insert('t', { n: 1 });
      const stop = live.subscribe(({ changes }) => (stop(), console.log(changes[0].op), live.${call}()));`;
    const options = { cwd: root, encoding: 'utf8', timeout: 60_000 };
    assert.equal(execFileSync(process.execPath, ['-e', program], options), 'delete\n');
  });
}

test('with idle, a quiet input still closes its windows', context => {
  const { live, heard, pass } = onMockClock(context, counts('EMIT FINAL'), { idle: '30s' });
  live.insert('t', { ts: at('10:00') });
  for (let minute = 0; minute < 9; minute++) pass(60_000);
  assert.deepEqual(heard, [[]]);
  for (let minute = 0; minute < 4; minute++) pass(60_000);
  assert.deepEqual(heard, [[], [['insert', at('10:00'), 1]]]);
});

test('with maxAhead, a row from the future makes no other late', context => {
  const { live } = onMockClock(context, counts(), { maxAhead: '5 minutes' });
  const reasons = live.insert('t', [{ ts: at('23:00') }, { ts: at('10:00') }]).rejected;
  assert.deepEqual(
    reasons.map(({ reason, index }) => [reason, index]),
    [['future', 0]],
  );
  const input = { name: 't', accepted: 1, rejected: { future: 1 }, watermark: at('09:59') };
  assert.deepEqual(live.stats().inputs, [input]);
});

test('with retain, old results are deleted', () => {
  const live = open(counts(), { t: { ts: at('10:00') } }, { retain: '30 minutes' });
  assert.deepEqual(brief(live.advanceWatermark('t', '2026-03-04 10:35')), []);
  assert.deepEqual(brief(live.advanceWatermark('t', at('10:45'))), [['delete', at('10:00'), 1]]);
});

test('with store: false, results are reported and not kept', () => {
  const live = open(counts('EMIT FINAL'), {}, { store: false });
  assert.equal(live.stats().inputs[0].watermark, null);
  live.insert('t', { ts: at('10:00') });
  assert.ok(live.stats().workingRows > 0);
  assert.deepEqual(brief(live.advanceWatermark('t', at('10:10'))), [['insert', at('10:00'), 1]]);
  const { workingRows, storedRows } = live.stats();
  assert.deepEqual([workingRows, storedRows], [0, 0]);
  assert.throws(live.read, failure('argument', /store/));
});

test('a note names what will grow for ever', () => {
  const notes = options => open(counts(), {}, options).initial.warnings.map(({ code }) => code);
  assert.deepEqual(notes(), ['unbounded']);
  assert.deepEqual(notes({ retain: '1 day' }), []);
});
