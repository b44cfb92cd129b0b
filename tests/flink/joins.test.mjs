// What the export says of joins on time. `scripts/joins.mjs` has those that are run on Flink.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toFlinkSQL } from 'tumblehop/flink';

const TABLES = `CREATE TABLE t (k VARCHAR, ts TIMESTAMP LATENESS INTERVAL '5' SECOND);
  CREATE TABLE h (k VARCHAR PRIMARY KEY, v INT, ts TIMESTAMP LATENESS INTERVAL '5' SECOND);`;
const temporal = time => `SELECT v FROM t JOIN h FOR SYSTEM_TIME AS OF ${time} USING (k)`;

test('a join on time that Flink lacks is refused by name', () => {
  for (const [select, message] of [
    ['SELECT v FROM t ASOF JOIN h USING (k, ts)', /Flink has no ASOF JOIN/],
    [temporal("t.ts - INTERVAL '1' DAY"), /an input's own time with a watermark/],
  ]) {
    assert.throws(() => toFlinkSQL(TABLES + select), { code: 'unsupported', message });
  }
});

test('a history is exported with its upserts and a note, but not with its deletes', () => {
  const version = (_op, minute) => ({ _op, k: 'a', v: minute, ts: `2026-03-14 09:0${minute}` });
  const exported = (...h) => toFlinkSQL(TABLES + temporal('t.ts'), { h });
  const { sql, notes } = exported(version('upsert', 1), version('upsert', 2));
  assert.match(sql, /JOIN `h_versions` FOR SYSTEM_TIME AS OF `l`\.`ts` AS `r`/);
  assert.ok(notes.some(note => /skips one that comes after a newer one/.test(note.message)));
  assert.throws(() => exported(version('upsert', 1), version('delete', 2)), {
    code: 'unsupported',
  });
});
