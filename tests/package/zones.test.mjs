// Local days and hours in SQL, checked against what Intl shows on either side of each bound.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, query } from 'tumblehop';

const MINUTE = 60_000;

/** A zone, and a day on which its clocks changed. */
const CHANGES = [
  ['Europe/Berlin', '2026-03-29'],
  ['Europe/Berlin', '2026-10-25'],
  ['Australia/Lord_Howe', '2026-10-04'],
  ['Australia/Lord_Howe', '2026-04-05'],
  ['America/Sao_Paulo', '2017-10-15'],
  ['America/Sao_Paulo', '2018-02-18'],
  ['America/Havana', '2023-11-05'],
  ['America/Asuncion', '2023-10-01'],
  ['Pacific/Apia', '2011-12-30'],
  ['Asia/Kathmandu', '1986-01-01'],
  ['Africa/Monrovia', '1972-01-07'],
];

for (const [zone, day] of CHANGES) {
  test(`${zone} around ${day}`, () => {
    // Swedish writes times as ISO does.
    const options = { timeZone: zone, dateStyle: 'short', timeStyle: 'medium' };
    const { format } = new Intl.DateTimeFormat('sv', options);
    const t = Array.from({ length: 400 }, (_, at) => ({
      ts: new Date(Date.parse(day) + (at - 200) * 15 * MINUTE),
    }));
    const script = `
      SELECT ts, CAST(ts AT TIME ZONE :zone AS VARCHAR) AS wall, DATE_TRUNC('month', ts, :zone) AS month,
        DATE_TRUNC('day', ts, :zone) AS day, DATE_TRUNC('hour', ts, :zone) AS hour
      FROM t`;
    const { rows } = query(script, { t }, { params: { zone }, timestamps: 'epochMs' });
    assert.equal(rows.length, t.length);
    for (const row of rows) {
      assert.equal(row.wall, format(row.ts));
      const holds = (time, length) => format(time).startsWith(row.wall.slice(0, length));
      assert.ok(holds(row.month, 7) && !holds(row.month - 1, 7), row.wall);
      assert.ok(holds(row.day, 10) && !holds(row.day - 1, 10), row.wall);
      assert.ok(
        holds(row.hour, 13) && row.ts >= row.hour && row.ts < row.hour + 60 * MINUTE,
        row.wall,
      );
    }
  });
}

test('a constant zone that does not exist is an error at its place', () => {
  const script = `SELECT DATE_TRUNC('day', TIMESTAMP '2026-01-01', 'Europe/Berlim')`;
  const [{ code, span }] = check(script);
  assert.deepEqual([code, script.slice(span.start, span.end)], ['argument', `'Europe/Berlim'`]);
});

test('an unknown zone in a column costs only its own row', () => {
  const t = [{ zone: 'Asia/Tokyo' }, { zone: 'Nowhere' }];
  const result = query(`SELECT HOUR(TIMESTAMP '2026-01-01' AT TIME ZONE zone) AS hour FROM t`, {
    t,
  });
  assert.deepEqual(result.column('hour'), [9, null]);
  assert.match(result.warnings[0].message, /no such time zone.*Nowhere/);
});
