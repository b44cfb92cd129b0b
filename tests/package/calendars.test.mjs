// TIME_ZONE and `timeZone` against Temporal, and `maxDuration` against its rule.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Temporal } from '@js-temporal/polyfill';
import { cumulate, hop, open, query, session, tumble } from 'tumblehop';
import { failure } from '../support/expect.mjs';

const HOUR = 3_600_000;
const EPOCH_MS = { timestamps: 'epochMs' };

/** A zone, and a day on which its clocks changed: at midnight, by half an hour, or by two hours. */
const CHANGES = [
  ['Europe/Berlin', '2026-03-29'],
  ['Europe/Berlin', '2026-10-25'],
  ['Australia/Lord_Howe', '2026-04-05'],
  ['America/Sao_Paulo', '2017-10-15'],
  ['America/Sao_Paulo', '2018-02-18'],
  ['America/Havana', '2023-11-05'],
  ['Antarctica/Troll', '2025-10-26'],
  ['America/New_York', '1965-10-31'],
];

const FUNCTIONS = { tumble, hop, cumulate };
const SHAPES = [
  ['tumble', { days: 1 }, { days: 1 }],
  ['tumble', { weeks: 1 }, { weeks: 1 }],
  ['tumble', { months: 3 }, { months: 3 }],
  ['tumble', { years: 1 }, { years: 1 }],
  ['hop', { days: 1 }, { days: 3 }],
  ['hop', { weeks: 1 }, { days: 10 }],
  ['hop', { months: 1 }, { months: 3 }],
  ['cumulate', { days: 1 }, { weeks: 1 }],
  ['cumulate', { days: 1 }, { months: 1 }],
  ['cumulate', { months: 3 }, { years: 1 }],
];

const inWords = length => Object.entries(length)[0].reverse().join(' ');
const isBefore = (a, b) => Temporal.PlainDate.compare(a, b) < 0;

/** The first day of the period of this length that holds `date`. */
function floor(date, { weeks, months, years }) {
  if (weeks) return date.subtract({ days: date.dayOfWeek - 1 });
  if (months) return date.with({ day: 1, month: date.month - ((date.month - 1) % months) });
  return years ? date.with({ day: 1, month: 1 }) : date;
}

/** Every window that overlaps the days around `day`, as `[start, end]`. */
function windowsAround(day, timeZone, name, step, size) {
  const period = name === 'cumulate' ? size : step;
  const instant = date => date.toZonedDateTime(timeZone).epochMilliseconds;
  const windows = [];
  let start = floor(day.subtract({ days: 9 }).subtract(size), period);
  for (; isBefore(start, day.add({ days: 40 })); start = start.add(period)) {
    const last = start.add(size);
    let end = name === 'cumulate' ? start.add(step) : last;
    for (; !isBefore(last, end); end = end.add(step)) windows.push([instant(start), instant(end)]);
  }
  return windows;
}

for (const [timeZone, day] of CHANGES) {
  test(`windows follow the calendar of ${timeZone} around ${day}`, () => {
    // Every half hour around the change, and after a quiet week one more.
    const hours = [...Array.from({ length: 160 }, (_, at) => at / 2 - 40), 240];
    const t = hours.map(hour => ({ ts: Date.parse(day) + hour * HOUR }));
    for (const [name, step, size] of SHAPES) {
      const all = windowsAround(Temporal.PlainDate.from(day), timeZone, name, step, size).map(
        ([start, end]) => [start, end, t.filter(({ ts }) => start <= ts && ts < end).length],
      );
      const hasRows = window => window[2] > 0;
      const filled = all.slice(all.findIndex(hasRows), all.findLastIndex(hasRows) + 1);
      const lengths = { hop: { slide: inWords(step) }, cumulate: { step: inWords(step) } }[name];
      const options = { ...lengths, size: inWords(size) };
      const what = `${name} ${JSON.stringify(options)}`;

      const windows = FUNCTIONS[name](t, { ...options, ...EPOCH_MS, time: 'ts', timeZone });
      const counted = windows.map(({ start, end, rows }) => [start, end, rows.length]);
      assert.deepEqual(counted, all.filter(hasRows), what);

      const intervals = Object.values(options).map(length => `INTERVAL '${length}'`);
      // An aggregate of a bound is not fused with its window.
      const script = (counted, end) => `CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '0' HOUR);
        SELECT window_start, window_end, COUNT(${counted})
        FROM ${name}(t, ts, ${intervals}, TIME_ZONE => '${timeZone}')
        GROUP BY window_start, window_end ${end}`;
      const once = query(script('window_end', 'FILL'), { t }, EPOCH_MS);
      assert.deepEqual(once.rows.map(Object.values), filled, what);

      const live = open(script('*', 'FILL EMIT FINAL'), {}, EPOCH_MS);
      for (const row of t) {
        live.insert('t', row);
        assert.equal(live.read().length, filled.filter(([, end]) => end <= row.ts).length, what);
      }
      live.end();
      assert.deepEqual(live.read().rows.map(Object.values), filled, what);
      live.close();
    }
  });

  test(`short and shifted windows in ${timeZone} around ${day} are those of tumble`, () => {
    const t = Array.from({ length: 300 }, (_, at) => ({
      ts: Date.parse(day) + ((at - 150) * HOUR) / 5,
    }));
    for (const [size, offset] of [
      ['1 hour', '0s'],
      ['50 minutes', '0s'],
      ['90 minutes', '0s'],
      ['1 day', '150 minutes'],
    ]) {
      const windows = tumble(t, { ...EPOCH_MS, time: 'ts', size, offset, timeZone, fill: true });
      const { rows } = query(
        `CREATE TABLE t (ts TIMESTAMP);
         SELECT window_start, window_end, COUNT(*) FROM TUMBLE(t, ts, :size, :shift, TIME_ZONE => :timeZone)
         GROUP BY window_start, window_end FILL`,
        { t },
        { ...EPOCH_MS, params: { size, shift: offset, timeZone } },
      );
      assert.deepEqual(
        rows.map(Object.values),
        windows.map(it => [it.start, it.end, it.rows.length]),
      );
      assert.ok(
        windows.every((it, at) => at === 0 || windows[at - 1].end === it.start),
        size,
      );
      assert.ok(
        windows.every(it => it.rows.every(({ ts }) => it.start <= ts && ts < it.end)),
        size,
      );
    }
  });
}

test('lengths that a calendar cannot have are refused', () => {
  const options = { time: 'ts', timeZone: 'Europe/Berlin' };
  for (const [call, words] of [
    [() => hop([], { ...options, slide: '1 hour', size: '1 day' }), /a day or more/],
    [() => cumulate([], { ...options, step: '1 week', size: '1 month' }), /months vary/],
    [() => hop([], { time: 'ts', slide: '1 month', size: '2 months' }), /in months/],
    [() => session([], { time: 'ts', gap: 1, maxDuration: 0 }), /more than zero/],
  ])
    assert.throws(call, failure('interval', words));
});

test('maxDuration cuts a session, and the next starts at its own first row', () => {
  const rows = [43, 8, 35, 0, 28, 16, 23].map(ts => ({ ts }));
  const sessions = session(rows, { ...EPOCH_MS, time: 'ts', gap: 10, maxDuration: 20 });
  assert.deepEqual(
    sessions.map(({ start, end, rows }) => [start, end, rows.map(row => row.ts)]),
    [
      [0, 20, [8, 0, 16]],
      [23, 43, [35, 28, 23]],
      [43, 53, [43]],
    ],
  );
});

test('a stray row is refused before FILL builds the windows up to it', () => {
  const t = [{ ts: '2026-03-04 10:00' }, { ts: '9026-03-04 10:00' }];
  for (const zone of ['', ", TIME_ZONE => 'Europe/Berlin'"]) {
    const script = `SELECT COUNT(*) FROM TUMBLE(t, ts, '1 minute'${zone}) GROUP BY window_start FILL`;
    assert.throws(() => query(script, { t }), failure('limit', /FILL.*9026-03-04/));
  }
});
