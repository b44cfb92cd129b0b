// Exports scripts, runs them on Apache Flink, and compares its rows with ours: `npm run test:flink`.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { query } from 'tumblehop';
import { toFlinkSQL } from 'tumblehop/flink';
import { folderWith } from '../support/folders.mjs';
import { flinkRows, ourRows } from './answers.mjs';
import { startFlink } from './cluster.mjs';
import { DIFFERENCES, UNTRANSLATED } from './differences.mjs';
import { prepare } from './rows.mjs';
import { jsonLines, SAMPLES, scriptOf, WINDOWS } from './samples.mjs';
import { SCRIPTS } from './scripts.mjs';

const PARALLEL = "SET 'parallelism.default' = '3';\n";
/** With these the watermark moves at each row, so the same rows are late on every run. */
const REPEATABLE =
  "SET 'parallelism.default' = '1';\nSET 'pipeline.auto-watermark-interval' = '1 ms';\n";

const flink = startFlink();
after(flink.stop);

const chosen = new RegExp(process.env.FLINK_ONLY);
const check = (name, body) => chosen.test(name) && test(name, body);
const ours = (script, inputs) => query(script, inputs, { timestamps: 'iso' });

async function expectAnswer(sql, table, expected = ourRows(table)) {
  try {
    const answer = await flink.run(sql);
    assert.deepEqual(
      answer.columns,
      table.columns.map(column => column.name),
    );
    assert.deepEqual(flinkRows(answer, table), expected);
  } catch (error) {
    console.error(sql.replace(/^ {2}\(\d+, .*\n/gm, ''));
    throw error;
  }
}

/** A worker may read files in any order, so with a lateness all rows are in one. */
function asFiles(inputs, count) {
  const line = row => `${JSON.stringify(row).replace(/(?<=\d)T([\d:.]+)Z/, ' $1')}\n`;
  const part = (rows, number) => rows.filter((_, at) => at % count === number).map(line);
  const files = ([name, rows]) =>
    Array.from({ length: count }, (_, at) => [`${name}/${at}.json`, part(rows, at).join('')]);
  return Object.fromEntries(Object.entries(inputs).flatMap(files));
}

for (const [name, entry] of Object.entries(SCRIPTS)) {
  check(name, async () => {
    const { script, inputs, parallel, unbounded, carried } = prepare(name, entry);
    const table = ours(script, inputs);
    assert.ok(table.length > 0, 'An empty answer proves nothing.');
    const path = folderWith(carried ? {} : asFiles(inputs, parallel && unbounded ? 3 : 1));
    const { sql } = toFlinkSQL(script, inputs, { path, rows: Boolean(carried) });
    await expectAnswer(carried ? sql : (parallel ? PARALLEL : REPEATABLE) + sql, table);
  });
}

for (const [name, { script, rows, note, ...answers }] of Object.entries(DIFFERENCES)) {
  check(`differs: ${name}`, async () => {
    const [expectedHere, expectedThere] = [answers.ours, answers.flink].map(values =>
      values.map(value => JSON.stringify([value])),
    );
    const table = ours(script, { t: rows });
    assert.deepEqual(ourRows(table), expectedHere);
    const { sql, notes } = toFlinkSQL(script, { t: rows }, { path: folderWith(), rows: true });
    assert.ok(notes.some(({ message, hint }) => note.test(`${message} ${hint}`)));
    await expectAnswer(sql, table, expectedThere);
  });
}

check('differs: expressions that are not exported', async () => {
  const select = `SELECT ${UNTRANSLATED.map(([sql], at) => `${sql} AS c${at}`)}`;
  const [here, there] = [1, 2].map(side => [JSON.stringify(UNTRANSLATED.map(it => it[side]))]);
  const table = ours(select);
  assert.deepEqual(ourRows(table), here);
  await expectAnswer(`${select};`, table, there);
});

check('differs: the order of NULL and the average of integers, not exported', async () => {
  const from = 'FROM (VALUES (1), (2), (CAST(NULL AS INT))) AS t (x)';
  const cases = [
    [`SELECT x ${from} ORDER BY x LIMIT 2`, ['["1"]', '["2"]'], ['["1"]', '[null]']],
    [`SELECT AVG(x) AS x ${from}`, ['["1.5"]'], ['["1"]']],
  ];
  for (const [select, here, there] of cases) {
    assert.deepEqual(ourRows(ours(select)), here);
    await expectAnswer(`${select};`, ours(select), there);
  }
});

/** The script that is exported from `sample`, for a folder that holds `file`. */
function reading(script, sample, file) {
  const path = folderWith({ 't/sample': file });
  return REPEATABLE + toFlinkSQL(script, { t: sample }, { path }).sql;
}

for (const [name, { sample, ...entry }] of Object.entries(SAMPLES)) {
  check(name, async () => {
    const [script, file] = [scriptOf(entry), Array.isArray(sample) ? jsonLines(sample) : sample];
    const table = ours(script, { t: sample });
    assert.ok(table.length > 2, 'So few rows prove nothing.');
    await expectAnswer(reading(script, sample, file), table);
  });
}

check('formats: objects with numbers for times, and a file with times as text', async () => {
  const rows = [{ k: 'a', v: 1, cost: 2, ts: Date.UTC(2026, 2, 14, 9, 0, 0, 250) }];
  const file = jsonLines([{ ...rows[0], ts: '2026-03-14 09:00:00.250' }]);
  await expectAnswer(reading(WINDOWS, rows, file), ours(WINDOWS, { t: rows }));
});

check('formats: a bad value under a header stops the job', async () => {
  const sample = 'k,v,cost,ts\na,1,2,2026-03-14T09:00:00+01:00\n';
  const bad = { 'b,many,2,2026-03-14T09:00:00Z': /many/, 'b,1,2,soon': /soon/ };
  for (const [row, error] of Object.entries(bad)) {
    await assert.rejects(flink.run(reading(WINDOWS, sample, `${sample}${row}\n`)), error);
  }
});

check('formats: CSV', async () => {
  const { script, inputs } = prepare('CSV', SCRIPTS['basics: cumulate']);
  const table = ours(`${script}; SELECT * FROM t`, inputs);
  const path = folderWith({ 't/rows.csv': table.toCSV({ raw: true }).replace(/.*\n/, '') });
  const { sql } = toFlinkSQL(script, inputs, { path, format: 'csv' });
  await expectAnswer(REPEATABLE + sql, ours(script, inputs));
});

check('formats: Flink accepts a Kafka table, up to loading the connector, which it lacks', () => {
  const { script, inputs } = prepare('Kafka', SCRIPTS['basics: session']);
  const { sql } = toFlinkSQL(script, inputs, { connector: 'kafka', topic: 'events' });
  return assert.rejects(flink.run(sql), /Could not find any factory for identifier 'kafka'/);
});

check('formats: Flink accepts a Kafka table for a sample of CSV, just as far', () => {
  const sample = 'ts;k;v;cost\n1773478800000;a;1;2\n';
  const { sql } = toFlinkSQL(WINDOWS, { t: sample }, { connector: 'kafka' });
  return assert.rejects(flink.run(sql), /Could not find any factory for identifier 'kafka'/);
});
