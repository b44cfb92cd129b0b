// Compares the rows of random queries with DuckDB's, in any order and in each way that we can run them.
import assert from 'node:assert/strict';
import { setUp, startDuckDB, WAYS } from './engines.mjs';
import { Random } from './random.mjs';
import { randomEra, randomRow, TABLES } from './rows.mjs';

const lines = rows => rows.map(row => JSON.stringify(row)).sort();

/** Each table has `tableRows` as its least and most rows. Returns how many queries had rows. */
export async function compareUnordered(count, tableRows, randomQuery) {
  const duckdb = await startDuckDB();
  let withRows = 0;
  for (let seed = 1; seed <= count; seed++) {
    const random = new Random(seed);
    const era = randomEra(random);
    const rows = () => random.list(...tableRows, id => randomRow(random, id, era));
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
  return withRows;
}
