// Random grouping sets give what they give on DuckDB, in each way that we can run them.
//
// For a longer run: GROUPINGS=5000 node --test tests/duckdb/grouping-sets.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setUp, startDuckDB, WAYS } from './engines.mjs';
import { Random } from './random.mjs';
import { randomEra, randomRow, TABLES } from './rows.mjs';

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

const lines = rows => rows.map(row => JSON.stringify(row)).sort();

test(`${count} random queries with grouping sets agree with DuckDB`, async () => {
  const duckdb = await startDuckDB();
  let withRows = 0;
  for (let seed = 1; seed <= count; seed++) {
    const random = new Random(seed);
    const era = randomEra(random);
    const rows = () => random.list(8, 16, id => randomRow(random, id, era));
    const tables = Object.fromEntries(TABLES.map(table => [table, rows()]));
    const text = randomQuery(random);
    const theirs = await duckdb(text, tables);
    if (theirs.length > 0) withRows++;
    for (const [way, run] of Object.entries(WAYS)) {
      const { rows, changed = rows } = run(text, tables, { seed, era });
      const where = `Seed ${seed}, ${way}:\n${setUp(tables)}${text}`;
      assert.deepEqual([lines(rows), lines(changed)], [lines(theirs), lines(theirs)], where);
    }
  }
  assert.ok(withRows >= count * 0.6, `Only ${withRows} queries had rows.`);
});
