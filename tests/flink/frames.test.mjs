// The export refuses by name each frame and function that Flink lacks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toFlinkSQL } from 'tumblehop/flink';

const REFUSED = {
  'SUM(v) OVER (ORDER BY ts ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)': /FOLLOWING/,
  'SUM(v) OVER (ORDER BY ts ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING)': /PRECEDING/,
  'SUM(v) OVER (ORDER BY ts GROUPS 1 PRECEDING)': /GROUPS/,
  'SUM(v) OVER (ORDER BY v RANGE 1 PRECEDING)': /order by a time/,
  'SUM(v) OVER (ROWS 1 PRECEDING)': /needs an ORDER BY/,
  "SUM(v) OVER (ORDER BY ts RANGE INTERVAL '1500 microseconds' PRECEDING)": /milliseconds/,
  'FIRST_VALUE(v) OVER (ORDER BY ts ROWS 1 PRECEDING)': /FIRST_VALUE/,
  'NTH_VALUE(v, 2) OVER (ORDER BY ts)': /NTH_VALUE/,
  'NTILE(2) OVER (ORDER BY ts)': /NTILE/,
  'PERCENT_RANK() OVER (ORDER BY ts)': /PERCENT_RANK/,
  'CUME_DIST() OVER (ORDER BY ts)': /CUME_DIST/,
  'LAG(v) IGNORE NULLS OVER (ORDER BY ts)': /IGNORE NULLS/,
};

test('a frame or a function that Flink lacks is refused by name', () => {
  for (const [call, reason] of Object.entries(REFUSED)) {
    const script = `CREATE TABLE t (ts TIMESTAMP, v BIGINT); SELECT ${call} FROM t`;
    assert.throws(() => toFlinkSQL(script, {}), { code: 'unsupported', message: reason }, call);
  }
});
