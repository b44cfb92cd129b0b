// Random queries give what they give on DuckDB: run once, live with retractions, and with watermarks.
//
// For a longer run: QUERIES=20000 FIRST_SEED=1000 node --test tests/duckdb/duckdb.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compare } from './compare.mjs';

const count = Number(process.env.QUERIES ?? 200);
const first = Number(process.env.FIRST_SEED ?? 1);

test(`${count} random queries agree with DuckDB`, async () => {
  const { failures, withRows } = await compare(first, count);
  assert.ok(failures.length === 0, failures.join('\n\n'));
  assert.ok(withRows >= Math.floor(count * 0.7), `Only ${withRows} queries gave any rows.`);
});
