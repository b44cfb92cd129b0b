// Subqueries and lateral joins. Flink drops late rows in a join on time, so none is late here.

const near = `u.k = t.k AND u.ts BETWEEN t.ts AND t.ts + INTERVAL '20' SECOND`;
const windows = table => `TABLE(TUMBLE(TABLE ${table}, DESCRIPTOR(ts), INTERVAL '1' MINUTE))`;
const sameWindow = 'a.window_start = b.window_start AND a.window_end = b.window_end';

const QUERIES = {
  IN: 'SELECT id FROM t WHERE v IN (SELECT v FROM u WHERE id % 9 = 0)',
  'NOT IN, with NULLs on both sides':
    'SELECT id FROM t WHERE v NOT IN (SELECT v FROM u WHERE u.k = t.k AND u.id % 5 = 0)',
  'IN as a value, and of rows': `SELECT id, v IN (SELECT v FROM u WHERE id < 9) AS one,
    (k, g) IN (SELECT k, g FROM u WHERE id < 5) AS two FROM t`,
  'EXISTS within a time': `SELECT id FROM t WHERE EXISTS (SELECT * FROM u WHERE ${near})`,
  'NOT EXISTS within a time': `SELECT id FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE ${near})`,
  'EXISTS under OR': `SELECT id FROM t WHERE v = 1 OR EXISTS (SELECT 1 FROM u WHERE ${near})`,
  'EXISTS without a correlation': 'SELECT id FROM t WHERE EXISTS (SELECT 1 FROM u WHERE v = 2)',
  ALL: 'SELECT id FROM t WHERE v >= ALL (SELECT v FROM u WHERE u.k = t.k AND u.id % 7 = 0)',
  'counts and extremes': `SELECT id, (SELECT COUNT(*) FROM u WHERE u.v = t.v) AS n,
    (SELECT MAX(v) FROM u WHERE ${near}) AS top, (SELECT MIN(v) FROM u) AS least FROM t`,
  'one row or several':
    'SELECT id, (SELECT id FROM u WHERE u.v = t.v AND u.k = t.k) AS other FROM t',
  'in HAVING':
    'SELECT k, COUNT(*) AS n FROM t GROUP BY k HAVING COUNT(*) > (SELECT COUNT(*) / 5 FROM u)',
  'the same window': `SELECT id FROM ${windows('t')} a WHERE NOT EXISTS (
    SELECT 1 FROM ${windows('u')} b WHERE ${sameWindow} AND a.v = b.v)`,
  'an aggregate of the same window': `SELECT id FROM ${windows('t')} a WHERE v >= (
    SELECT MAX(v) FROM ${windows('u')} b WHERE ${sameWindow})`,
  'a mark of the same window': `SELECT id, EXISTS (
    SELECT 1 FROM ${windows('u')} b WHERE ${sameWindow} AND a.v = b.v) AS found FROM ${windows('t')} a`,
  'a lateral top-N': `SELECT t.id, x.id AS other FROM t LEFT JOIN LATERAL (
    SELECT id FROM u WHERE u.k = t.k ORDER BY v DESC, id LIMIT 2) x ON TRUE`,
};

export const SCRIPTS = Object.fromEntries(
  Object.entries(QUERIES).map(([name, script]) => [
    `subqueries: ${name}`,
    { script, punctual: true },
  ]),
);
