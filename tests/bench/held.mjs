// What a live pipeline costs as it holds more: 100,000 rows, and a million.
import { columns, open, query } from 'tumblehop';
import { figure, ms, race } from './measure.mjs';
import { randomSource } from './trades.mjs';

const SIZES = [1e5, 1e6];
const CALLS = 5000;

const TABLE = 'CREATE TABLE t (id BIGINT PRIMARY KEY, ts TIMESTAMP, v DOUBLE);';
const SESSION = "TABLE(SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE))";
const GROUPED = `SELECT window_start, COUNT(*), MAX(v) FROM ${SESSION} GROUP BY window_start, window_end`;

const QUERIES = {
  'one session': GROUPED,
  'MIN, MEDIAN and SUM': 'SELECT MIN(v), MEDIAN(v), SUM(v) FROM t',
  'a sliding KEEP': 'SELECT COUNT(*), MAX(v) FROM t KEEP 2000000 ROWS',
  'the top ten': 'SELECT id, v FROM t ORDER BY v DESC LIMIT 10',
  'a join': 'SELECT COUNT(*) FROM t a JOIN t b ON a.id = b.id + 1',
};

const START = Date.UTC(2026, 0);
const row = (id, random) => ({ id, ts: START + id * 100, v: random() });

function rows(count) {
  const random = randomSource();
  const column = value => Float64Array.from({ length: count }, (_, id) => value(id));
  return columns({ id: column(id => id), ts: column(id => START + id * 100), v: column(random) });
}

/** Were a row's cost to grow with the rows held, this would be 10. */
function oneRow([name, script]) {
  const pipelines = SIZES.map(count => open(TABLE + script, { t: rows(count) }));
  const random = randomSource(2);
  const updates = (live, count) => () => {
    for (let call = 0; call < CALLS; call++)
      live.update('t', row(Math.floor(random() * count), random));
  };
  const [small, large] = race(pipelines.map((live, n) => updates(live, SIZES[n])));
  pipelines.forEach(live => live.close());
  const each = time => `${((time / CALLS) * 1000).toFixed(1)} µs`;
  return figure(
    `One update with ten times the rows held: ${name}`,
    large / small,
    `${each(large)} to ${each(small)}`,
    { most: 3 },
  );
}

/** Were it quadratic, this would be 100. */
function oneCall([name, script]) {
  const [small, large] = race(
    SIZES.map(rows).map(t => () => query(TABLE + script, { t })),
    3,
  );
  return figure(
    `One session of ten times the rows: ${name}`,
    large / small,
    `${ms(large)} to ${ms(small)}`,
    { most: 20 },
  );
}

function flatMemory() {
  const script = `CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '5' SECOND, visitor VARCHAR);
    SELECT visitor, COUNT(*) FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '30' SECOND, INTERVAL '1' MINUTE))
    GROUP BY visitor, window_start, window_end EMIT FINAL`;
  const live = open(script, {}, { store: false });
  let [fed, peak] = [0, 0];
  const [small, large] = SIZES.map(count => {
    while (fed < count) {
      live.insert(
        't',
        Array.from({ length: 100 }, () => ({ ts: START + fed * 100, visitor: `visitor ${fed++}` })),
      );
      peak = Math.max(peak, live.stats().bytes);
    }
    return peak;
  });
  live.close();
  const detail = `${(large / 1000).toFixed(0)} kB to ${(small / 1000).toFixed(0)} kB`;
  return figure(
    'Peak bytes held after ten times the rows, no key repeating',
    large / small,
    detail,
    { most: 1.1 },
  );
}

export const held = () => [
  ...Object.entries(QUERIES).map(oneRow),
  ...Object.entries({ grouped: GROUPED, 'every row': `SELECT * FROM ${SESSION}` }).map(oneCall),
  flatMemory(),
];
