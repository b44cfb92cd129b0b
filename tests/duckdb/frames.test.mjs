// Random frames give what they give on DuckDB: run once, live with retractions, and with watermarks.
//
// For a longer run: QUERIES=5000 FIRST_SEED=1000 node --test tests/duckdb/frames.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setUp, startDuckDB, WAYS } from './engines.mjs';
import { Random } from './random.mjs';
import { randomEra, randomRow } from './rows.mjs';

const count = Number(process.env.QUERIES ?? 60);
const first = Number(process.env.FIRST_SEED ?? 1);

/** For each order key, how a RANGE says so many steps. */
const DISTANCES = {
  ts: steps => `INTERVAL '${steps * 90}' SECOND`,
  'CAST(ts AS DATE)': steps => `INTERVAL '${steps}' DAY`,
  n: steps => steps,
  x: steps => steps * 0.75,
  price: steps => (steps * 1.35).toFixed(2),
};

const AGGREGATES = `COUNT(*); COUNT(k); COUNT(DISTINCT n); SUM(n); SUM(price); AVG(x); MIN(k);
  MAX(ts); MEDIAN(x); STDDEV_POP(n); BOOL_OR(flag); SUM(n) FILTER (WHERE flag)`.split(/;\s*/);
const BY_PEERS = ['RANK()', 'DENSE_RANK()', 'PERCENT_RANK()', 'CUME_DIST()'];
/** These depend on how ties are broken. */
const BY_POSITION = `FIRST_VALUE(n); LAST_VALUE(k); FIRST_VALUE(n IGNORE NULLS);
  LAST_VALUE(x IGNORE NULLS); NTH_VALUE(n, 2); NTH_VALUE(n, 3 IGNORE NULLS); NTILE(4); LAG(n, 2);
  LAG(n IGNORE NULLS); LEAD(x, 2, 0 IGNORE NULLS); ROW_NUMBER()`.split(/;\s*/);

function frame(random, units, distance) {
  const start = random.integer(-4, 1);
  const bound = (offset, unbounded) => {
    if (random.oneIn(5)) return `UNBOUNDED ${unbounded}`;
    if (offset === 0) return 'CURRENT ROW';
    return `${distance(Math.abs(offset))} ${offset < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
  };
  const end = start + random.integer(0, 5);
  return `${units} BETWEEN ${bound(start, 'PRECEDING')} AND ${bound(end, 'FOLLOWING')}`;
}

function randomQuery(random) {
  const key = random.oneIn(2) ? 'ts' : random.pick(Object.keys(DISTANCES));
  const order = key + random.pick(['', '', '', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST']);
  const partition = random.pick(['', 'PARTITION BY flag']);
  const calls = random.list(1, 4, at => {
    const units = random.pick(['ROWS', 'RANGE', 'GROUPS']);
    const hasNoTies = units === 'ROWS' || (units === 'GROUPS' && random.oneIn(3));
    const call = random.pick(
      random.pick([AGGREGATES, hasNoTies ? BY_POSITION : BY_PEERS, AGGREGATES]),
    );
    const bounds = frame(random, units, units === 'RANGE' ? DISTANCES[key] : String);
    return `${call} OVER (${partition} ORDER BY ${order}${hasNoTies ? ', id' : ''} ${bounds}) AS c${at}`;
  });
  return `SELECT id, ${calls.join(',\n  ')} FROM a`;
}

/** By id, and without the last digits of doubles. */
const comparable = rows =>
  rows
    .map(row => row.map(value => (typeof value === 'number' ? +value.toFixed(7) + 0 : value)))
    .sort(([a], [b]) => a - b);

test(`${count} random frames agree with DuckDB`, async () => {
  const duckdb = await startDuckDB();
  for (let seed = first; seed < first + count; seed++) {
    const random = new Random(seed);
    const era = randomEra(random);
    const tables = { a: random.list(8, 15, id => randomRow(random, id, era)), b: [] };
    const query = randomQuery(random);
    const expected = comparable(await duckdb(query, tables));
    for (const [way, run] of Object.entries(WAYS)) {
      const { rows, changed = rows } = run(query, tables, { seed, era });
      const actual = [rows, changed].map(comparable);
      const where = `Seed ${seed}, ${way}:\n${setUp(tables)}${query}`;
      assert.deepEqual(
        actual,
        [expected, expected],
        `${where}\n${JSON.stringify([actual, expected])}`,
      );
    }
  }
});
