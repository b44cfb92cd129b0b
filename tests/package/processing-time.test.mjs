// PROCTIME(), NOW() and look-up joins on the wall clock, which is mocked.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from 'tumblehop';

const at = time => new Date(`2026-03-14T${time}Z`);
const TABLE = 'CREATE TABLE t (k VARCHAR, p AS PROCTIME());';
const counts = from => `${TABLE} SELECT COUNT(*) AS n FROM ${from} GROUP BY window_end EMIT FINAL`;
const RECENT = "SELECT COUNT(*) AS n FROM t WHERE ts > NOW() - INTERVAL '5' MINUTE";

/** The clock starts at 10:00. `heard` gets the time, the operation and the values of each change. */
function onMockClock({ mock }, script, inputs, options) {
  mock.timers.enable({ apis: ['setTimeout', 'Date'], now: at('10:00').getTime() });
  const [live, heard] = [open(script, inputs, options), []];
  live.subscribe(({ changes }) => {
    const time = new Date().toISOString().slice(11, 23);
    heard.push(...changes.map(({ op, row }) => [time, op, ...Object.values(row)]));
  });
  const pass = ms => {
    for (let left = ms; left > 0; left--) mock.timers.tick(1);
  };
  return { live, heard, pass };
}

test('a window closes on the very millisecond, and then no timer is left', context => {
  const { live, heard, pass } = onMockClock(context, counts("TUMBLE(t, p, INTERVAL '10' SECOND)"));
  const timers = context.mock.method(globalThis, 'setTimeout');
  pass(8500);
  live.insert('t', [{ k: 'a' }, { k: 'b' }]);
  pass(20_000);
  assert.deepEqual(heard, [['10:00:10.000', 'insert', 2]]);
  // The clock is checked once a second while something is due.
  assert.equal(timers.mock.callCount(), 2);
  timers.mock.restore();
});

test('a session closes a gap after its last row', context => {
  const { live, heard, pass } = onMockClock(context, counts("SESSION(t, p, INTERVAL '2' SECOND)"));
  live.insert('t', { k: 'a' });
  pass(1250);
  live.insert('t', { k: 'a' });
  pass(5000);
  assert.deepEqual(heard, [['10:00:03.250', 'insert', 2]]);
});

test('a row without a match shows once the clock is past its interval', context => {
  const script = `${TABLE} CREATE TABLE u (k VARCHAR, p AS PROCTIME());
    SELECT t.k FROM t LEFT JOIN u ON t.k = u.k AND u.p BETWEEN t.p AND t.p + INTERVAL '2' SECOND
    WHERE u.k IS NULL EMIT FINAL`;
  const { live, heard, pass } = onMockClock(context, script);
  live.insert('t', [{ k: 'a' }, { k: 'b' }]);
  pass(2000);
  live.insert('u', { k: 'a' });
  pass(3000);
  assert.deepEqual(heard, [['10:00:02.001', 'insert', 'b']]);
});

test('retain deletes a closed window on time', context => {
  const script = counts("TUMBLE(t, p, INTERVAL '1' SECOND)");
  const { live, heard, pass } = onMockClock(context, script, {}, { retain: 2000 });
  live.insert('t', { k: 'a' });
  pass(5000);
  assert.deepEqual(heard, [
    ['10:00:01.000', 'insert', 1],
    ['10:00:03.000', 'delete', 1],
  ]);
});

const BACKLOG = ['09:00', '09:55', '09:55:01', '09:55:02'].map(time => ({ ts: at(time) }));

for (const [name, script, inputs] of [
  ['declared', `CREATE TABLE t (ts TIMESTAMP); ${RECENT}`, {}],
  ['without types until its first rows', RECENT, { t: [] }],
]) {
  test(`the last five minutes of a backlog, in an input that is ${name}`, context => {
    const { live, pass } = onMockClock(context, script, inputs);
    const counted = [];
    live.insert('t', BACKLOG);
    for (const ms of [999, 1, 1000, 0]) {
      counted.push(live.read().rows[0].n);
      pass(ms);
    }
    assert.deepEqual(counted, [2, 2, 1, 0]);
  });
}

test('an update takes back the row with the time that it had', context => {
  const script = 'CREATE TABLE t (k VARCHAR PRIMARY KEY); SELECT k, NOW() AS seen FROM t';
  const { live, heard, pass } = onMockClock(context, script);
  live.insert('t', { k: 'a' });
  pass(1000);
  live.upsert('t', { k: 'a' });
  pass(1000);
  live.delete('t', { k: 'a' });
  assert.deepEqual(heard, [
    ['10:00:00.000', 'insert', 'a', at('10:00:00')],
    ['10:00:01.000', 'update', 'a', at('10:00:01')],
    ['10:00:02.000', 'delete', 'a', at('10:00:01')],
  ]);
});
