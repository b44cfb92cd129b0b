// What the export says of processing time. `scripts/processing-time.mjs` has what is run on Flink.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toFlinkSQL } from 'tumblehop/flink';

const TABLES = `CREATE TABLE t (k VARCHAR, ts TIMESTAMP LATENESS INTERVAL '5' SECOND, p AS PROCTIME());
  CREATE TABLE h (k VARCHAR PRIMARY KEY, v INT);`;
const exported = select => toFlinkSQL(TABLES + select);
const hasNote = ({ notes }, words) => notes.some(note => words.test(note.message));

test("windows of processing time are Flink's own, with notes on its clock", () => {
  const windows = exported(
    "SELECT COUNT(*) FROM TUMBLE(t, p, INTERVAL '1' MINUTE) GROUP BY window_start, window_end",
  );
  assert.match(windows.sql, /PROCTIME\(\) AS `processing_time`/);
  assert.match(windows.sql, /TUMBLE\(TABLE `\w+`, DESCRIPTOR\(`processing_time`\)/);
  assert.ok(hasNote(windows, /depends on when the job runs/));
  assert.ok(hasNote(windows, /Only the clock closes/));
});

test('the watermark, and a time in rows that change, come with notes', () => {
  assert.ok(hasNote(exported('SELECT CURRENT_WATERMARK(ts) FROM t'), /moves on a timer/));
  assert.ok(hasNote(exported('SELECT k, COUNT(*), NOW() FROM t GROUP BY k'), /may not match/));
});

test('what Flink lacks is refused by name', () => {
  for (const [select, message] of [
    ['SELECT k FROM t WHERE ts > NOW()', /come and go as NOW\(\) moves/],
    ['SELECT v FROM t JOIN h FOR SYSTEM_TIME AS OF t.p USING (k)', /look-up join/],
    ['SELECT CURRENT_WATERMARK(ts) FROM (SELECT ts FROM t GROUP BY ts)', /CURRENT_WATERMARK/],
  ]) {
    assert.throws(() => exported(select), { code: 'unsupported', message });
  }
});
