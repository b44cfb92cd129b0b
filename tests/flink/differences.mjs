// Scripts that Flink answers otherwise. Each must draw its note, and give just these two answers.
// The table in docs/flink.md is made of them.

const at = (...times) => times.map(time => ({ ts: `2026-03-14 09:${time}` }));
const LATENESS = "CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '0' SECOND);";
const counts = windows =>
  `SELECT COUNT(*) FROM TABLE(${windows}) GROUP BY window_start, window_end`;
const SESSIONS = counts("SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)");
const MINUTES = counts("TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE)");
const values = (type, select, ...all) => ({
  script: `CREATE TABLE t (x ${type}); SELECT ${select} FROM t`,
  rows: all.map(x => ({ x })),
});

export const DIFFERENCES = {
  'rows one gap apart': {
    script: SESSIONS,
    rows: at('00:00', '00:10'),
    note: /one gap apart.*semantics = 'flink'/s,
    ours: ['1', '1'],
    flink: ['2'],
  },
  'a late row whose window is open': {
    script: LATENESS + MINUTES,
    rows: at('00:30', '00:10'),
    note: /late row.*semantics = 'flink'/s,
    ours: ['1'],
    flink: ['2'],
  },
  'a late row in sessions that are not aggregated': {
    script: `SET semantics = 'flink'; ${LATENESS}
      SELECT MINUTE(ts) FROM TABLE(SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND))`,
    rows: at('05:00', '01:00'),
    note: /also drop late rows/,
    ours: ['1', '5'],
    flink: ['5'],
  },
  microseconds: {
    script: `SET semantics = 'flink'; ${SESSIONS}`,
    rows: at('00:00', '00:10.0005'),
    note: /microseconds are cut off/,
    ours: ['1', '1'],
    flink: ['2'],
  },
  'an aggregate of no rows': {
    ...values('BIGINT', 'COUNT(*)'),
    note: /gives no row/,
    ours: ['0'],
    flink: [],
  },
  overflow: {
    ...values('BIGINT', 'x + 1', 2n ** 63n - 1n),
    note: /wraps round/,
    ours: [null],
    flink: [String(-(2n ** 63n))],
  },
  'a sum of doubles': {
    ...values('DOUBLE', 'SUM(x)', 1e18, 1, -1e18),
    note: /rounds a sum/,
    ours: ['1'],
    flink: ['0'],
  },
  'a quotient of wide decimals': {
    ...values('DECIMAL(38, 2)', 'x / 3', 1),
    note: /fewer places/,
    ours: ['0.3333333333'],
    flink: ['0.333333'],
  },
  'a double as text': {
    ...values('DOUBLE', 'CAST(x AS VARCHAR)', 1),
    note: /prints a DOUBLE/,
    ours: ['1'],
    flink: ['1.0'],
  },
  'text as an integer': {
    ...values('VARCHAR', 'CAST(x AS BIGINT)', '1.5'),
    note: /reads text/,
    ours: [null],
    flink: ['1'],
  },
  'the hour of a time before 1970': {
    ...values('TIMESTAMP', 'HOUR(x)', '1969-12-31 23:30'),
    note: /before 1970/,
    ours: ['23'],
    flink: ['0'],
  },
};

/**
 * Expressions that answer otherwise when they are given to Flink as they are, and not exported.
 * Each has our answer, then Flink's. "Results that differ" in docs/sql.md is made of them.
 */
export const UNTRANSLATED = [
  ['LOG(100)', '2', '4.605170186'],
  ['GREATEST(1, CAST(NULL AS BIGINT))', '1', null],
  ['LEAST(1, CAST(NULL AS BIGINT))', '1', null],
  ["CONCAT('a', CAST(NULL AS STRING))", 'a', null],
  ['CAST(2.7E0 AS BIGINT)', '3', '2'],
  ['ROUND(2.5E0)', '2', '3'],
  ['SQRT(-1)', null, 'NaN'],
  ['LN(0)', null, '-Infinity'],
  ['2000000000 + 2000000000', '4000000000', '-294967296'],
  ["FLOOR(TIMESTAMP '2026-03-14 09:00:00' TO WEEK)", '2026-03-09 00:00:00', '2026-03-08 00:00:00'],
  ["'a_b' LIKE 'a\\_b'", 'true', 'false'],
  ["REPLACE('a', '', '-')", 'a', '-a-'],
  ['CAST(TRUE AS STRING)', 'true', 'TRUE'],
  [
    "CAST(TIMESTAMP '2026-03-14 09:00:00.500' AS STRING)",
    '2026-03-14 09:00:00.5',
    '2026-03-14 09:00:00.500',
  ],
];
