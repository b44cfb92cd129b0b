// Grouping sets, and the window clauses of Spark and ksqlDB.

const from = (name, ...seconds) =>
  `TABLE(${name}(TABLE t, DESCRIPTOR(ts), ${seconds.map(count => `INTERVAL '${count}' SECOND`)}))`;
const punctual = script => ({ script, punctual: true });

export const SCRIPTS = {
  'grouping sets: a cube': punctual(
    'SELECT k, g, GROUPING(k, g) AS level, COUNT(*) AS n, SUM(cost) AS cost FROM t GROUP BY CUBE (k, g)',
  ),
  'grouping sets: a rollup in each window': `SELECT window_start, k, g, GROUPING_ID(k, g) AS level, SUM(v) AS v
    FROM ${from('TUMBLE', 60)} GROUP BY window_start, window_end, ROLLUP (k, g) HAVING COUNT(*) > 1`,
  'grouping sets: some without the window': punctual(`SELECT window_end, k, MAX(v) AS v
    FROM ${from('HOP', 30, 60)} GROUP BY GROUPING SETS ((window_end, k), window_end, k, ())`),
  'grouping sets: windows over their totals': punctual(`
    CREATE VIEW fine AS SELECT window_time AS moment, k, GROUPING(k) AS level, COUNT(*) AS n
    FROM ${from('TUMBLE', 30)} GROUP BY window_start, window_end, window_time, ROLLUP (k);
    SELECT window_end, level, MAX(n) AS n FROM TUMBLE(fine, moment, INTERVAL '2' MINUTE)
    GROUP BY window_start, window_end, level`),
  "grouping sets: in Spark's window": punctual(`SELECT window.start AS began, k, SUM(v) AS v FROM t
    GROUP BY window(ts, '60 seconds', '20 seconds', '5 seconds'), ROLLUP (k)`),
  "grouping sets: in ksqlDB's session": punctual(`SELECT WINDOWSTART, WINDOWEND, k, COUNT(*) AS n
    FROM t WINDOW SESSION (20 SECONDS) GROUP BY ROLLUP (k)`),
};
