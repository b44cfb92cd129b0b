// Processing time, in queries whose answers do not depend on what the clock says.

const ending = ', p AS PROCTIME(), today AS CURRENT_DATE';
const deduplicated = order => ({
  script: `SELECT k, id FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ${order}) AS place FROM t) WHERE place = 1`,
  ending,
});

export const SCRIPTS = {
  'processing time: as values': {
    script: `SELECT id, p > TIMESTAMP '2020-01-01' AS recent, today > DATE '2020-01-01' AS dated,
      NOW() - INTERVAL '1' DAY < CURRENT_TIMESTAMP AS ordered FROM t`,
    ending,
  },
  'processing time: the first row of each key': deduplicated('p'),
  'processing time: the last row of each key': deduplicated('PROCTIME() DESC'),
  'processing time: a running count': {
    script: `SELECT id, COUNT(*) OVER (PARTITION BY k ORDER BY p ROWS BETWEEN 3 PRECEDING AND CURRENT ROW) AS n
      FROM t`,
    ending,
  },
  'processing time: a filter on arrival, over windows': {
    script: `SELECT window_start, window_end, COUNT(*) AS n FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '30' SECOND)
      WHERE ts < NOW() + INTERVAL '1' DAY GROUP BY window_start, window_end`,
    start: Date.UTC(2020, 2, 14, 8, 58),
  },
  'processing time: the watermark that a row finds': {
    script: `SELECT id FROM t WHERE CURRENT_WATERMARK(ts) IS NULL OR ts > CURRENT_WATERMARK(ts)`,
    punctual: true,
  },
};
