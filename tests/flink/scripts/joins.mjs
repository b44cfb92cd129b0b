// Interval joins and temporal joins. Flink drops late rows in both, so none is late here.

const seconds = count => `INTERVAL '${count}' SECOND`;
const START = Date.UTC(2026, 2, 14, 9);

const interval = (kind, bounds) => ({
  script: `SELECT t.id, u.id, t.ts, u.ts FROM t ${kind} JOIN u ON ${bounds}`,
  punctual: true,
});

/** Rows in order of time, two at each, as Flink needs a key's versions. */
const inOrder = row => ({ ...row, ts: new Date(START + (row.id >> 1) * 5000) });
const temporal = (script, change = inOrder) => ({ script, change, punctual: true });
const upsert = row => ({ ...inOrder(row), k: row.k ?? 'd', _op: 'p' });

const latest = `CREATE VIEW latest AS SELECT k, id, v, ts FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS rn FROM u) WHERE rn = 1`;
const history = `CREATE INPUT WINDOW w SCHEMA (
  id long, k string, v long, ts timestamp LATENESS ${seconds(20)}) PRIMARY KEY (k)`;

export const SCRIPTS = {
  'interval joins: left': interval(
    'LEFT',
    `t.k = u.k AND u.ts BETWEEN t.ts - ${seconds(10)} AND t.ts + ${seconds(5)}`,
  ),
  'interval joins: full, with strict bounds and a further condition': interval(
    'FULL',
    `t.k = u.k AND u.ts > t.ts AND t.ts + ${seconds(15)} > u.ts AND t.v < u.v`,
  ),
  'interval joins: without a key': interval(
    '',
    `t.ts >= u.ts - ${seconds(5)} AND t.ts + ${seconds(5)} < u.ts + ${seconds(10)}`,
  ),
  'interval joins: one bound': interval('RIGHT', 't.v = u.v AND t.g = u.g AND t.ts < u.ts'),

  'temporal joins: a view of the latest rows': temporal(
    `${latest}; SELECT t.id, r.id, r.ts FROM t JOIN latest FOR SYSTEM_TIME AS OF t.ts AS r ON t.k = r.k`,
  ),
  'temporal joins: left, with conditions in the view and the join': temporal(
    `${latest} AND v <> 2;
     SELECT t.id, r.id FROM t LEFT JOIN latest FOR SYSTEM_TIME AS OF t.ts AS r ON r.k = t.k AND r.v <= t.v`,
  ),
  'temporal joins: times that may be NULL': temporal(
    `${latest}; SELECT t.id, r.id FROM t JOIN latest FOR SYSTEM_TIME AS OF t.ts AS r USING (k)`,
    row => (row.id % 9 ? inOrder(row) : { ...row, ts: null }),
  ),
  'temporal joins: a keyed table': temporal(
    `${history}; SELECT t.id, r.id, r.v FROM t LEFT JOIN w FOR SYSTEM_TIME AS OF t.ts AS r ON t.k = r.k`,
    upsert,
  ),
  'temporal joins: another reader of the keyed table': temporal(
    `${history}; SELECT t.id, r.id, newest.id FROM t JOIN w FOR SYSTEM_TIME AS OF t.ts AS r ON t.k = r.k
     JOIN w AS newest ON t.k = newest.k`,
    upsert,
  ),
};
