// What saving and restoring a pipeline cost, against inserting in bulk the rows that it holds.
import { columns, open } from 'tumblehop';
import { figure, ms, race } from './measure.mjs';
import { randomSource } from './trades.mjs';

const SIZES = [1e5, 1e6];
const START = Date.UTC(2026, 0);

const table = key => `CREATE TABLE t (id BIGINT ${key}, ts TIMESTAMP, name VARCHAR, v DOUBLE);`;
const [APPENDED, KEYED] = [table(''), table('PRIMARY KEY')];

/** Each holds something for every row. */
const SCRIPTS = {
  'a stored result': `${APPENDED} SELECT * FROM t`,
  'a group for each name': `${APPENDED} SELECT name, COUNT(*), SUM(v) FROM t GROUP BY name`,
  candles: `${APPENDED} SELECT window_start, FIRST_VALUE(v), MAX(v), MIN(v), LAST_VALUE(v)
    FROM TUMBLE(t, ts, INTERVAL '1' SECOND) GROUP BY window_start`,
  'a median of keyed rows': `${KEYED} SELECT MEDIAN(v) FROM t`,
  'a moving average': `${APPENDED} SELECT AVG(v) OVER (ORDER BY ts ROWS 9 PRECEDING) FROM t`,
  'a join': `${KEYED} SELECT COUNT(*) FROM t a JOIN t b ON a.id = b.id + 1`,
};

function rows(count) {
  const random = randomSource();
  const column = value => Float64Array.from({ length: count }, (_, id) => value(id));
  return columns({
    id: column(id => id),
    ts: column(id => START + id * 1000),
    name: Array.from({ length: count }, (_, id) => `visitor ${(id * 7919) % count}`),
    v: column(random),
  });
}

function figures(name, script, t, count) {
  const live = open(script, { t });
  const restore = live.snapshot();
  const [inserting, ...times] = race(
    [
      () => open(script, { t }).close(),
      () => live.snapshot(),
      () => open(script, {}, { restore }).close(),
    ],
    3,
  );
  live.close();
  const size = `${(restore.length / count).toFixed(0)} bytes a row`;
  return ['Saving', 'Restoring'].map((verb, at) =>
    figure(
      `${verb} to inserting, ${count.toLocaleString('en')} rows: ${name}`,
      times[at] / inserting,
      `${ms(times[at])} to ${ms(inserting)}, ${size}`,
      { most: 2 },
    ),
  );
}

export const snapshots = () =>
  SIZES.flatMap(count => {
    const t = rows(count);
    return Object.entries(SCRIPTS).flatMap(([name, script]) => figures(name, script, t, count));
  });
