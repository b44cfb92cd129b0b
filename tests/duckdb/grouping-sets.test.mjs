// Random grouping sets give what they give on DuckDB, in each way that we can run them.
//
// For a longer run: GROUPINGS=5000 node --test tests/duckdb/grouping-sets.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareUnordered } from './unordered.mjs';

const count = Number(process.env.GROUPINGS ?? 40);

const KEYS = ['k', 'flag', 'n % 3', 'x > 2', "DATE_TRUNC('hour', ts)"];
const AGGREGATES = ['COUNT(*)', 'SUM(n)', 'MAX(k)', 'COUNT(DISTINCT flag)', 'MEDIAN(x)'];

function randomQuery(random) {
  const used = new Set();
  const key = () => {
    const picked = random.pick(KEYS);
    used.add(picked);
    return picked;
  };
  const unit = () => (random.oneIn(4) ? `(${key()}, ${key()})` : key());
  const rollup = () => `${random.pick(['ROLLUP', 'CUBE'])} (${random.list(1, 2, unit)})`;
  const set = () => random.pick([unit, unit, rollup, () => '()'])();
  const sets = () => `GROUPING SETS (${unit()}, ${random.list(1, 2, set)})`;
  const elements = random.list(1, 2, () => random.pick([key, rollup, rollup, sets])());
  const keys = random.shuffled([...used]);
  const total = random.pick(AGGREGATES);
  const rank = `RANK() OVER (PARTITION BY GROUPING(${keys[0]}) ORDER BY COUNT(*))`;
  const items = [...keys, `GROUPING(${keys})`, total, ...(random.oneIn(3) ? [rank] : [])];
  const filter = random.pick(['', '', 'WHERE n > 0', 'WHERE n > 99']);
  const having = random.pick(['', '', 'HAVING COUNT(*) > 1', `HAVING GROUPING(${keys[0]}) = 0`]);
  const named = items.map((item, position) => `${item} AS c${position}`);
  return `SELECT ${named} FROM a ${filter} GROUP BY ${elements} ${having}`;
}

test(`${count} random queries with grouping sets agree with DuckDB`, async () => {
  const withRows = await compareUnordered(count, [8, 16], randomQuery);
  assert.ok(withRows >= count * 0.6, `Only ${withRows} queries had rows.`);
});
