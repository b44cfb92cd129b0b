// FILL, MAX_DURATION and GENERATE_SERIES give what DuckDB gives for their plain-SQL equivalents.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { query } from 'tumblehop';
import { startDuckDB, WAYS } from './engines.mjs';
import { Random } from './random.mjs';
import { randomEra, randomRow } from './rows.mjs';

const duckdb = await startDuckDB();
const SEEDS = Array.from({ length: Number(process.env.QUERIES ?? 12) }, (_, at) => at + 1);
const sorted = rows => rows.map(row => JSON.stringify(row)).sort();

/** Compares the queries `[ours, theirs]` that `write` makes, on random rows and in every way. */
async function compare(write) {
  for (const seed of SEEDS) {
    const random = new Random(seed);
    const era = randomEra(random);
    const tables = { a: random.list(6, 14, id => randomRow(random, id, era)), b: [] };
    const [ours, theirs] = write(random);
    const expected = sorted(await duckdb(theirs, tables));
    assert.ok(expected.length > 0, theirs);
    for (const [way, run] of Object.entries(WAYS)) {
      const { rows, changed = rows } = run(ours, tables, { seed, era });
      assert.deepEqual(sorted(rows), expected, `Seed ${seed}, ${way}: ${ours}`);
      assert.deepEqual(sorted(changed), expected, `Seed ${seed}, ${way}: ${ours}`);
    }
  }
}

test('FILL is a series of windows for each key, joined to its results', () =>
  compare(random => {
    const slide = random.integer(1, 3);
    const [step, size] = [slide, slide + random.integer(0, 3)].map(it => `INTERVAL ${it} MINUTE`);
    const repeats = random.oneIn(2);
    const ours = `SELECT k, window_start, COUNT(n), SUM(n), MIN(x), ROW_NUMBER() OVER (PARTITION BY k ORDER BY window_start)
      FROM HOP(a, ts, ${step}, ${size}) GROUP BY k, window_start FILL ${repeats ? 'PREVIOUS' : ''}`;
    const theirs = `WITH placed AS (
        SELECT *, UNNEST(generate_series(time_bucket(${step}, ts, TIMESTAMP '1970-01-01'), ts - ${size}, -${step})) AS since FROM a),
      results AS (
        SELECT k, since, COUNT(n) AS counted, SUM(n) AS total, MIN(x) AS lowest FROM placed WHERE ts < since + ${size} GROUP BY ALL),
      windows AS (
        SELECT k, UNNEST(generate_series(MIN(since), (SELECT MAX(since) FROM results), ${step})) AS since FROM results GROUP BY k),
      latest AS (
        SELECT w.k, w.since, MAX(r.since) AS latest FROM windows w JOIN results r ON r.k IS NOT DISTINCT FROM w.k AND r.since <= w.since GROUP BY ALL)
      SELECT w.k, w.since, IF(r.since = w.since, counted, 0), total, lowest, ROW_NUMBER() OVER (PARTITION BY w.k ORDER BY w.since)
      FROM latest w LEFT JOIN results r ON r.k IS NOT DISTINCT FROM w.k AND r.since = w.${repeats ? 'latest' : 'since'}`;
    return [ours, theirs];
  }));

test('MAX_DURATION is a recursion over the rows in time order', () =>
  compare(random => {
    const [gap, longest] = [5, 8].map(most => `INTERVAL ${random.integer(1, most)} MINUTE`);
    const ours = `SELECT window_start, window_end, COUNT(*), MAX(n)
      FROM SESSION(a, ts, ${gap}, MAX_DURATION => ${longest}) GROUP BY window_start, window_end`;
    const theirs = `WITH RECURSIVE numbered AS (SELECT ts, n, ROW_NUMBER() OVER (ORDER BY ts, id) AS nth FROM a WHERE ts IS NOT NULL),
      placed AS (
        SELECT *, ts AS since FROM numbered WHERE nth = 1
        UNION ALL
        SELECT r.*, IF(r.ts < p.ts + ${gap} AND r.ts < since + ${longest}, since, r.ts) FROM placed p JOIN numbered r ON r.nth = p.nth + 1)
      SELECT since, LEAST(MAX(ts) + ${gap}, since + ${longest}), COUNT(*), MAX(n) FROM placed GROUP BY since`;
    return [ours, theirs];
  }));

test('a series has the values that it has in DuckDB', async () => {
  const [winter, summer] = ["TIMESTAMP '1969-12-31 22:30'", "TIMESTAMP '1970-07-31 00:00'"];
  for (const call of [
    '1, 5',
    '3, 3',
    '-7, 8, 5',
    '9, -2, -4',
    '1, NULL',
    `${winter}, ${summer}, INTERVAL 500 HOUR`,
    `${winter}, ${summer}, INTERVAL 1 MONTH`,
    `${summer}, ${winter}, -INTERVAL 2 MONTH`,
    "DATE '2024-02-27', DATE '2024-03-02', INTERVAL 1 DAY",
    "DATE '2024-02-29', DATE '2030-01-01', INTERVAL 1 YEAR",
  ]) {
    const text = `SELECT generate_series FROM generate_series(${call})`;
    const ours = query(text, {}, { timestamps: 'epochMs' }).rows.map(Object.values);
    assert.deepEqual(ours, await duckdb(text, { a: [], b: [] }), text);
  }
});

test("an alias names a series' column as in PostgreSQL, and DuckDB's name still works", () => {
  const { rows } = query('SELECT *, generate_series AS same FROM generate_series(1, 1) AS n');
  assert.deepEqual(rows, [{ n: 1, same: 1 }]);
});
