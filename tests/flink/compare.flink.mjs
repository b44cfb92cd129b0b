// Exports scripts, runs them on Apache Flink, and compares its rows with ours: `npm run test:flink`.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { query } from 'tumblehop';
import { toFlinkSQL } from 'tumblehop/flink';
import { folderWith } from '../support/folders.mjs';
import { flinkRows, ourRows } from './answers.mjs';
import { startFlink } from './cluster.mjs';
import { DIFFERENCES } from './differences.mjs';
import { prepare } from './rows.mjs';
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
