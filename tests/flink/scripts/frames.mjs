// The frames that Flink has.

// Times that are all different, since Flink does not say how ROWS breaks a tie.
const apart = row => ({ ...row, ts: new Date(row.ts.getTime() + 3 * row.id) });
const punctual = script => ({ script, punctual: true });
const framed = (frame, calls) =>
  `SELECT id, ${calls.map(call => `${call} OVER w`)} FROM t WINDOW w AS (PARTITION BY k ORDER BY ts ${frame})`;
const CALLS = ['COUNT(*)', 'SUM(v)', 'AVG(v)', 'MIN(v)', 'MAX(cost)', 'COUNT(DISTINCT g)'];

export const SCRIPTS = {
  'frames: the last rows': { ...punctual(framed('ROWS 3 PRECEDING', CALLS)), change: apart },
  'frames: all rows so far': {
    ...punctual(framed('ROWS UNBOUNDED PRECEDING', CALLS)),
    change: apart,
  },
  'frames: the last minute': punctual(framed("RANGE INTERVAL '1' MINUTE PRECEDING", CALLS)),
  'frames: a row and its peers': punctual(framed('RANGE CURRENT ROW', ['SUM(v)', 'COUNT(*)'])),
  'frames: several in one query': {
    ...punctual(`SELECT id, AVG(v) OVER (w ROWS 1 PRECEDING), LAG(v) OVER w,
      SUM(v) FILTER (WHERE g = 1) OVER (w RANGE INTERVAL '100.5' SECOND PRECEDING), MAX(v) OVER (w ROWS CURRENT ROW)
      FROM t WINDOW w AS (PARTITION BY k ORDER BY ts)`),
    change: apart,
  },
  'frames: moving averages of windows': punctual(`SELECT k, window_start,
    AVG(SUM(v)) OVER (PARTITION BY k ORDER BY window_start ROWS 2 PRECEDING),
    SUM(COUNT(*)) OVER (PARTITION BY k ORDER BY window_start RANGE INTERVAL '1' MINUTE PRECEDING)
    FROM TUMBLE(TABLE t, ts, INTERVAL '30' SECOND) GROUP BY k, window_start, window_end`),
};
