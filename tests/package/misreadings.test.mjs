// Readings that are legal but probably not meant: the result stays, and a warning gives a remedy that works.
import { Temporal } from '@js-temporal/polyfill';
import dayjs from 'dayjs';
import { DateTime } from 'luxon';
import moment from 'moment';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, columns, cumulate, hop, jumping, open, query, session, tumble } from 'tumblehop';
import { at, failure } from '../support/expect.mjs';

const codeIn = ({ hint }) => [...hint.matchAll(/`([^`]+)`/g)].map(([, code]) => code);
const warningsOf = (script, t) => query(script, { t }).warnings;
const DECLARED = 'CREATE TABLE t ("sold at" TIMESTAMP); SELECT * FROM t';
const WINDOWED = `SELECT COUNT(*) FROM TUMBLE(t, "sold at", INTERVAL '1' DAY) GROUP BY window_start`;
const formsOf = number => [
  `sold at\n${number}\n`,
  `{"sold at": ${number}}`,
  [{ 'sold at': number }],
  columns({ 'sold at': Float64Array.of(number) }),
];

for (const [number, meant] of [
  [20260304101530, at('10:15:30')],
  [202603041015, at('10:15')],
  [20260304, at('00:00')],
  [46085.43, at('10:19:12')],
  [46085.4166666666, at('10:00')],
  [46085, at('00:00')],
]) {
  test(`${number} as a time`, () => {
    for (const t of formsOf(number)) {
      const { rows, warnings } = query(DECLARED, { t });
      assert.deepEqual([rows, warnings.length], [[{ 'sold at': new Date(number) }], 1]);
      const [conversion, setting] = codeIn(warnings[0]);
      assert.deepEqual(query(`SELECT ${conversion} AS ts FROM t`, { t }).rows, [{ ts: meant }]);
      assert.deepEqual(warningsOf(`${setting} ${DECLARED}`, t), []);

      // Undeclared, a large number draws that warning, and a small one an error with the same remedy.
      const [problem] = check(WINDOWED, { t });
      assert.equal(problem.severity, number > 1e8 ? 'warning' : 'error');
      assert.equal(codeIn(problem)[0], conversion);
    }
  });
}

test('digits that are refused as another unit get the same remedy', () => {
  for (const [digits, meant] of [
    ['2026030410', at('10:00')],
    ['20260304101530250', at('10:15:30.250')],
  ]) {
    const t = `sold at\n${digits}\n`;
    const [conversion] = codeIn(check(DECLARED, { t })[0]);
    assert.deepEqual(query(`SELECT ${conversion} AS ts FROM t`, { t }).rows, [{ ts: meant }]);
  }
});

test('milliseconds from 1970, or from the start of a recording, draw no warning', () => {
  for (const times of [[1772618400000], [20261304101530], [45_000], [12.5, 46085.43, 20260304]]) {
    assert.deepEqual(
      warningsOf(
        DECLARED,
        times.map(time => ({ 'sold at': time })),
      ),
      [],
    );
  }
});

test('a pipeline warns once for a column, and not of a call that failed', () => {
  const live = open('CREATE TABLE t (a TIMESTAMP, b TIMESTAMP); SELECT * FROM t');
  assert.throws(() => live.insert('t', { a: 20260304, b: 'never' }), failure('data'));
  const warned = row => live.insert('t', row).warnings.length;
  assert.deepEqual([warned({ a: 20260304, b: 20260304 }), warned({ a: 20260305, b: 0 })], [2, 0]);
});

const PRICES = [
  { k: 'a', 'bid px': '9999.50' },
  { k: 'a', 'bid px': '10000.50' },
];

for (const script of [
  'SELECT MAX("bid px") FROM t',
  'SELECT MIN(COALESCE("bid px", \'0\')) FROM t',
  'SELECT * FROM t ORDER BY "bid px"',
  `SELECT k FROM t WHERE "bid px" < '500'`,
  `SELECT k FROM t WHERE "bid px" BETWEEN '1' AND '5'`,
  'SELECT ARG_MAX(k, "bid px") FROM t',
  'SELECT RANK() OVER (ORDER BY "bid px") FROM t',
  'SELECT MAX(p) FROM (SELECT k, FIRST_VALUE("bid px") AS p FROM t GROUP BY k)',
  'SELECT p FROM (SELECT k AS p FROM t UNION ALL SELECT "bid px" FROM t) ORDER BY p',
]) {
  test(`quoted prices in ${script}`, () => {
    const live = open(script, { t: [] }).insert('t', PRICES).warnings;
    for (const warnings of [warningsOf(script, PRICES), live]) {
      assert.deepEqual(warnings.filter(({ code }) => code === 'data').map(codeIn), [
        ['CAST("bid px" AS DOUBLE)'],
      ]);
    }
  });
}

test('text is compared without a warning where that is plainly meant', () => {
  const cast = 'SELECT MAX(CAST("bid px" AS DOUBLE)) AS p FROM t';
  assert.deepEqual(query(cast, { t: PRICES }).rows, [{ p: 10000.5 }]);
  for (const [script, t] of [
    [cast, PRICES],
    [`SELECT "bid px" FROM t WHERE "bid px" = '1' GROUP BY 1, k ORDER BY k`, PRICES],
    ['CREATE TABLE t ("bid px" VARCHAR); SELECT MAX("bid px") FROM t', PRICES],
    ['SELECT MAX(zip) FROM t', [{ zip: '00501' }, { zip: '10001' }]],
  ]) {
    assert.deepEqual(warningsOf(script, t), [], script);
  }
});

const VERSIONS = 'v,n\n1.1,1\n1.2,2\n1.10,3\n';

for (const script of [
  'SELECT v, COUNT(*) FROM t GROUP BY v',
  'SELECT DISTINCT v FROM t',
  'SELECT COUNT(DISTINCT v) FROM t',
  'SELECT a.n FROM t a JOIN t b USING (v)',
  'SELECT n FROM t KEEP LAST PER (v)',
  'SELECT SUM(n) OVER (PARTITION BY v) FROM t',
]) {
  test(`1.1 and 1.10 as keys of ${script}`, () => {
    const [warning, ...others] = warningsOf(script, VERSIONS);
    assert.match(warning.message, /'1\.10' in column v, line 4 .* '1\.1'/);
    assert.deepEqual(others, []);
    assert.deepEqual(
      warningsOf(`CREATE TABLE t (${codeIn(warning)}, n INT); ${script}`, VERSIONS),
      [],
    );
  });
}

test('1.1 and 1.10 draw a warning across calls, and none where nothing is merged', () => {
  const live = open('SELECT DISTINCT v FROM t', { t: 'v\n1.1\n' });
  assert.equal(live.insert('t', 'v\n1.10\n').warnings.length, 1);
  assert.deepEqual(warningsOf('SELECT SUM(v) FROM t GROUP BY n', VERSIONS), []);
  assert.deepEqual(warningsOf('SELECT DISTINCT v FROM t', 'v\n1.10\n2.5\n1.10\n'), []);
});

/** What `action` returns, and what it has written with `console.warn`. */
function withConsole({ mock }, action) {
  const warn = mock.method(console, 'warn', () => {});
  const result = action();
  warn.mock.restore();
  return [result, warn.mock.calls.map(call => call.arguments[0])];
}

const WITHOUT_SQL = [
  [tumble, { size: '1h' }],
  [hop, { size: '1h', slide: '1h' }],
  [cumulate, { size: '1h', step: '1h' }],
  [session, { gap: '1h' }],
  [jumping, { every: '1h' }],
];

for (const [windows, lengths] of WITHOUT_SQL) {
  test(`${windows.name} warns of seconds and of 1M, once a call`, context => {
    const rows = [10, 12].map(hour => ({ ts: at(`${hour}:00`).getTime() / 1000 }));
    const run = more =>
      withConsole(context, () => windows(rows, { time: 'ts', ...lengths, ...more }));
    const [asMillis, warnings] = run();
    assert.deepEqual(
      [asMillis.map(({ start }) => start.getUTCFullYear()), warnings.length],
      [[1970], 1],
    );
    assert.match(warnings[0], /rows\[0\].* epochUnit: 's'/);
    const [asSeconds, none] = run({ epochUnit: 's' });
    assert.deepEqual([asSeconds.map(({ start }) => start), none], [[at('10:00'), at('12:00')], []]);

    const [, both] = run(Object.fromEntries(Object.keys(lengths).map(name => [name, '1M'])));
    assert.equal(both.length, 1);
    assert.match(both[0], /"1M", is read as minutes.*'1 month'.*epochUnit/s);
  });
}

test('epochUnit holds for fill too, and open warns of 1M', () => {
  const options = {
    time: 'ts',
    size: '1s',
    epochUnit: 's',
    fill: { from: 1, to: 4n },
    timestamps: 'epochMs',
  };
  assert.deepEqual(
    tumble([{ ts: 2 }], options).map(({ start }) => start),
    [1000, 2000, 3000],
  );
  const warned = retain =>
    open('SELECT 1', {}, { retain }).initial.warnings.map(({ code }) => code);
  assert.deepEqual([warned('3M'), warned('3m'), warned('1H30M')], [['interval'], [], []]);
});

test('without SQL, a time is whatever a query takes as one', () => {
  const ms = at('10:00').getTime();
  const instant = Temporal.Instant.fromEpochMilliseconds(ms);
  const times = [
    ms,
    `${ms}`,
    BigInt(ms),
    ' 2026-03-04 10:00 ',
    '3/4/2026 10:00',
    DateTime.fromMillis(ms, { zone: 'Asia/Tokyo' }),
    dayjs(ms),
    moment(ms),
    instant,
    instant.toZonedDateTimeISO('Europe/Berlin'),
    Temporal.PlainDateTime.from('2026-03-04T10:00'),
  ];
  const rows = [...times, '3/14/2026', '', null].map(ts => ({ ts }));
  const expected = [
    [at('10:00'), times.length],
    [new Date('2026-03-14'), 1],
  ];
  const windows = tumble(rows, { time: 'ts', size: '1ms' });
  assert.deepEqual(
    windows.map(({ start, rows }) => [start, rows.length]),
    expected,
  );
  const script =
    'CREATE TABLE t (ts TIMESTAMP); SELECT ts, COUNT(*) FROM t WHERE ts IS NOT NULL GROUP BY ts ORDER BY ts';
  assert.deepEqual(query(script, { t: rows }).rows.map(Object.values), expected);
  assert.equal(open('SELECT 1', {}, { clock: 'manual' }).advanceClock(dayjs(ms)).changes.length, 0);
});

test('without SQL, what is no time has its place and a hint', () => {
  for (const [ts, hint] of [
    ['3/4/2026', /day or the month/],
    ['1772618400', /epochUnit: 's'/],
    [1772618400000000, /epochUnit: 'us'/],
    [moment.invalid(), /Give a Date/],
    [true, /Give a Date/],
  ]) {
    assert.throws(
      () => tumble([{ ts: 0 }, { ts }], { time: 'ts', size: 1 }),
      failure('data', /rows\[1\]/, hint),
    );
  }
});

test("a library's invalid date is NULL in a query, with a warning", () => {
  for (const ts of [moment.invalid(), dayjs('never'), DateTime.invalid('no reason')]) {
    const { rows, warnings } = query('SELECT ts FROM t', { t: [{ ts }, { ts }] });
    assert.deepEqual([rows[0], warnings.length], [{ ts: null }, 1]);
    assert.match(warnings[0].message, /column ts of input t/);
  }
});
