// Windows, retention, ranks and scalar functions.

const seconds = count => `INTERVAL '${count}' SECOND`;
const call = (name, table, time, lengths) =>
  `TABLE(${name}(TABLE ${table}, DESCRIPTOR(${time}), ${lengths.map(seconds).join(', ')}))`;
const tumble = (...lengths) => call('TUMBLE', 't', 'ts', lengths);
const hop = (...lengths) => call('HOP', 't', 'ts', lengths);
const cumulate = (...lengths) => call('CUMULATE', 't', 'ts', lengths);
const session = (keys, gap) =>
  `TABLE(SESSION(TABLE t, DESCRIPTOR(ts), ${keys && `DESCRIPTOR(${keys}),`} ${seconds(gap)}))`;

const BOUNDS = 'window_start, window_end';
const totals = (from, keys = `k, ${BOUNDS}`) =>
  `SELECT ${keys}, COUNT(*) AS n, SUM(v) AS total FROM ${from} GROUP BY ${keys}`;

const cascade = (time, outer, inner = tumble(20)) =>
  `CREATE VIEW fine AS SELECT k, ${time} AS moment, SUM(v) AS v FROM ${inner} GROUP BY k, ${BOUNDS}, ${time};
   ${totals(outer)}`;

const ranked = (from, partition, order, cap) => `SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (${partition} ORDER BY ${order}) AS place FROM ${from}) WHERE ${cap}`;

const each = expressions => ({
  script: `SELECT id, ${expressions
    .trim()
    .split(/;\s*/)
    .map((it, at) => `${it} AS c${at}`)} FROM t`,
});

const CCL = `CREATE SCHEMA S (id integer, k string, v integer, price float);
  CREATE INPUT WINDOW w SCHEMA S PRIMARY KEY (id)`;
const ccl = script => `${CCL} ${script}`;

const HOSTILE = '\'; DROP TABLE t; -- `" \\u000a */ \n\t\u2028 é😀';

export const SCRIPTS = {
  'basics: tumble': totals(tumble(60)),
  'basics: hop': totals(hop(20, 60)),
  'basics: cumulate': totals(cumulate(20, 60)),
  'basics: session': totals(session('k', 20)),
  'basics: carried rows': { script: totals(session('g', 15), `g, ${BOUNDS}`), carried: true },
  'basics: top two in each window': ranked(
    `(${totals(tumble(60))})`,
    `PARTITION BY ${BOUNDS}`,
    'total DESC, k',
    'place <= 2',
  ),
  'basics: three workers': { script: totals(hop(30, 60)), parallel: true },

  'tumble: its rows': `SELECT * FROM ${tumble(30)}`,
  'tumble: an offset past the size': totals(tumble(60, 145)),
  'tumble: a negative offset': totals(tumble(60, -10)),
  'tumble: grouped by its start alone': totals(tumble(30), 'window_start'),
  'tumble: a size in milliseconds': totals(tumble(7.5)),
  'tumble: filters before and after': `SELECT window_end, COUNT(*) AS n FROM ${tumble(60)}
    WHERE v > 0 AND k <> 'a' GROUP BY window_end HAVING COUNT(*) > 1 EMIT FINAL`,
  'tumble: over a subquery': totals(
    `TABLE(TUMBLE((SELECT UPPER(k) AS k, v * 2 AS v, ts AS moment FROM t WHERE v < 7), DESCRIPTOR(moment), ${seconds(45)}))`,
  ),
  'tumble: the older spelling': `SELECT k, TUMBLE_END(ts, ${seconds(60)}) AS until, MAX(v) FROM t GROUP BY k, TUMBLE(ts, ${seconds(60)})`,
  'tumble: no lateness': { script: totals(tumble(60)), unbounded: true },
  'tumble: over computed columns': {
    script: totals(call('TUMBLE', 't', 'later', [60]), `quadruple, ${BOUNDS}`),
    ending: `, twice AS g * 2, quadruple AS twice * 2, later AS ts + ${seconds(5)},
      WATERMARK FOR later AS later - ${seconds(20)}`,
  },
  'tumble: before 1970': { script: totals(tumble(60, 10)), unbounded: true, start: -200_000 },
  'tumble: NULL times': {
    script: totals(tumble(60)),
    change: row => (row.id % 6 ? row : { ...row, ts: null }),
  },
  'tumble: microseconds': {
    script: `SELECT id, ts, window_start FROM ${tumble(10)}`,
    change: row => ({ ...row, ts: row.ts.toISOString().replace('Z', '999Z') }),
    carried: true,
  },
  'tumble: a computed time': totals(
    `TABLE(TUMBLE((SELECT *, ts + v * ${seconds(5)} AS due FROM t), DESCRIPTOR(due), ${seconds(60)}, ${seconds(5)}))`,
  ),

  'hop: its rows': `SELECT id, ${BOUNDS}, window_time FROM ${hop(20, 50, 5)}`,
  'hop: a size that is no multiple of the slide': totals(hop(20, 50)),
  'hop: the same with an offset past the size': totals(hop(40, 50, 95)),
  'hop: a slide larger than the size': { script: totals(hop(60, 20, 10)), punctual: true },
  'hop: a computed time': totals(
    `TABLE(HOP((SELECT *, ts - INTERVAL '1' HOUR AS due FROM t), DESCRIPTOR(due), ${seconds(20)}, ${seconds(50)}))`,
  ),
  'hop: an aggregate of its bounds': `SELECT window_start, MAX(TIMESTAMPDIFF(SECOND, window_start, ts)) AS latest FROM ${hop(30, 60)} GROUP BY ${BOUNDS}`,

  'cumulate: an offset': totals(cumulate(20, 60, 70)),
  'cumulate: its rows': `SELECT id, ${BOUNDS} FROM ${cumulate(30, 90)}`,
  'cumulate: grouped by its start alone': {
    script: totals(cumulate(20, 60), 'window_start'),
    punctual: true,
  },
  'cumulate: a computed time': totals(
    `TABLE(CUMULATE((SELECT *, DATE_TRUNC('second', ts) AS due FROM t), DESCRIPTOR(due), ${seconds(20)}, ${seconds(60)}))`,
  ),

  'session: no key': totals(session('', 10), BOUNDS),
  'session: two keys, in a view': `CREATE VIEW visits AS ${totals(session('k, g', 30), `k, g, ${BOUNDS}`)}; SELECT * FROM visits WHERE n > 1`,
  'session: its rows': { script: `SELECT id, ${BOUNDS} FROM ${session('k', 20)}`, punctual: true },
  'session: a filtered row holds its session together': {
    script: totals(`${session('k', 25)} WHERE v > 2`),
    punctual: true,
  },
  'session: grouped by another key': {
    script: totals(session('k', 20), `g, ${BOUNDS}`),
    punctual: true,
  },
  'session: how long each lasts': `SELECT k, window_start, EXTRACT(EPOCH FROM MAX(ts) - MIN(ts)) AS active FROM ${session('k', 30)} GROUP BY k, window_start`,
  'session: the older spelling': `SELECT v % 2 AS odd, SESSION_START(ts, ${seconds(15)}) AS since, COUNT(*) FROM t GROUP BY v % 2, SESSION(ts, ${seconds(15)})`,
  'session: three workers': { script: totals(session('k', 20)), parallel: true },
  'session: three workers, three files': {
    script: totals(session('g', 15), `g, ${BOUNDS}`),
    parallel: true,
    unbounded: true,
  },

  'aggregates: numbers': `SELECT window_start, COUNT(v), COUNT(DISTINCT k), SUM(DISTINCT v), AVG(v), AVG(price), AVG(cost), SUM(cost), MIN(label), MAX(price),
    STDDEV(v), VAR_POP(price), MEDIAN(v), COUNT_IF(v > 2), BOOL_OR(v > 7), SUM(v) FILTER (WHERE k = 'a') FROM ${tumble(60)} GROUP BY window_start`,
  'aggregates: candles': `SELECT k, window_start, FIRST_VALUE(price) AS open, LAST_VALUE(price) AS close, ARG_MAX(price, id * 7 % 71) AS chosen FROM ${hop(30, 90)} GROUP BY k, window_start`,
  'aggregates: first and last of a session': `SELECT k, window_end, FIRST_VALUE(label), LAST_VALUE(v) FROM ${session('k', 30)} GROUP BY k, window_end`,
  'aggregates: without windows':
    "SELECT k, COUNT(*), AVG(v), STRING_AGG(label, '+'), ANY_VALUE(v), LAST_VALUE(v) FROM t GROUP BY k",
  'aggregates: of aggregates':
    'SELECT MAX(n), SUM(CASE WHEN n > 5 THEN 2000000000 ELSE 0 END) FROM (SELECT v, COUNT(*) AS n FROM t GROUP BY v)',
  'aggregates: distinct and set operators': 'SELECT DISTINCT k, v FROM t EXCEPT SELECT k, v FROM u',
  'aggregates: three workers': {
    script: 'SELECT k, g, SUM(cost), COUNT(DISTINCT v) FROM t GROUP BY k, g',
    parallel: true,
    unbounded: true,
  },

  'joins: window aggregates': `SELECT a.k, a.window_start, a.n, b.total FROM (${totals(tumble(60))}) a
    FULL JOIN (${totals(call('TUMBLE', 'u', 'ts', [60]))}) b ON a.window_start = b.window_start AND a.window_end = b.window_end AND a.k = b.k`,
  'joins: rows of a window': {
    script: `SELECT a.id, b.id, a.window_end FROM ${tumble(30)} a JOIN ${call('TUMBLE', 'u', 'ts', [30])} b
      ON a.window_start = b.window_start AND a.window_end = b.window_end AND a.k = b.k`,
    punctual: true,
  },
  'joins: unlike windows': `SELECT a.k, a.window_end, a.n, b.n FROM (${totals(tumble(60))}) a JOIN (${totals(cumulate(20, 60))}) b USING (k, ${BOUNDS})`,
  'joins: on the start alone': `SELECT a.k, a.window_start, a.n * 100 / b.n AS share FROM (${totals(tumble(60))}) a JOIN (${totals(tumble(60), BOUNDS)}) b ON a.window_start = b.window_start`,
  'joins: outer, with NULL keys':
    'SELECT t.id, u.id, t.ts, u.ts FROM t LEFT JOIN u ON t.k = u.k AND t.v = u.v AND t.price < u.price',
  'joins: a range of time': {
    script: `SELECT t.id, u.id FROM t, u WHERE t.k = u.k AND u.ts BETWEEN t.ts AND t.ts + ${seconds(15)}`,
    punctual: true,
  },
  'joins: windows of a join with constants': {
    script: `CREATE VIEW named AS SELECT name AS k, v, ts FROM t JOIN (VALUES ('a', 'Ann'), ('b', 'Robert')) AS names (k, name) USING (k);
    ${totals(call('TUMBLE', 'named', 'ts', [60]))}`,
    punctual: true,
  },
  'joins: three workers': {
    script: 'SELECT t.id, u.id FROM t FULL JOIN u ON t.k = u.k AND t.v = u.v',
    parallel: true,
  },
  'union: windows over two inputs': {
    script: totals(
      `TABLE(TUMBLE((SELECT k, v, ts FROM t UNION ALL SELECT k, g, ts FROM u), DESCRIPTOR(ts), ${seconds(60)}))`,
    ),
    punctual: true,
  },

  'union: a time with a watermark and one without': `SELECT ts, v FROM t UNION ALL SELECT ts + ${seconds(1)}, g FROM u UNION ALL SELECT window_time, 0 FROM ${tumble(60)}`,

  'top: NULL sorts last': ranked('t', 'PARTITION BY k', 'v, id', 'place < 4'),
  'top: NULL sorts first when descending':
    'SELECT id, v FROM t ORDER BY v DESC, id LIMIT 14 OFFSET 2',
  'top: by a column that is not selected':
    'SELECT k FROM t GROUP BY k ORDER BY SUM(v) DESC, k LIMIT 2',
  'top: QUALIFY over groups':
    'SELECT k, v, COUNT(*) AS n FROM t GROUP BY k, v QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY COUNT(*) DESC, v) = 1',
  'top: the rows of a window': {
    script: ranked(tumble(60), `PARTITION BY ${BOUNDS}`, 'price DESC, id', 'place <= 2'),
    punctual: true,
  },
  'top: one of each key': ranked('t', 'PARTITION BY k', 'cost, id', 'place = 1'),
  'top: one of all': 'SELECT k, COUNT(*) AS n FROM t GROUP BY k ORDER BY n DESC, k LIMIT 1',
  'top: one of all rows': 'SELECT id, cost FROM t ORDER BY cost, id LIMIT 1',
  'top: one of each window': ranked(
    `(${totals(hop(30, 60))})`,
    `PARTITION BY ${BOUNDS}`,
    'total, k',
    'place < 2',
  ),
  'top: three workers': {
    script: ranked('t', 'PARTITION BY g', 'cost DESC, id', 'place <= 3'),
    parallel: true,
    unbounded: true,
  },
  'over: change from the window before': `SELECT k, window_start, total - LAG(total, 1, 0) OVER w AS change, SUM(n) OVER w AS so_far
    FROM (${totals(tumble(60))}) WINDOW w AS (PARTITION BY k ORDER BY window_start)`,
  'over: running totals': {
    script:
      'SELECT id, SUM(v) OVER (PARTITION BY k ORDER BY ts), AVG(v) OVER (PARTITION BY k ORDER BY ts) FROM t',
    unbounded: true,
  },
  'over: whole partitions':
    'SELECT id, v - AVG(v) OVER (PARTITION BY k) AS above, COUNT(*) OVER () AS n FROM t',

  'cascade: by window_time': cascade('window_time', call('TUMBLE', 'fine', 'moment', [60])),
  'cascade: by window_start': cascade('window_start', call('HOP', 'fine', 'moment', [40, 80])),
  'cascade: by window_start, across the inner windows': cascade(
    'window_start',
    call('TUMBLE', 'fine', 'moment', [50, 5]),
  ),
  'cascade: by window_end': cascade('window_end', call('CUMULATE', 'fine', 'moment', [20, 60])),
  'cascade: sessions of windows': cascade(
    'window_start',
    `TABLE(SESSION(TABLE fine PARTITION BY k, DESCRIPTOR(moment), ${seconds(30)}))`,
  ),
  'cascade: windows of sessions': cascade(
    'window_start',
    call('TUMBLE', 'fine', 'moment', [120]),
    session('k', 15),
  ),
  'cascade: three workers': {
    script: cascade('window_time', call('HOP', 'fine', 'moment', [60, 120])),
    parallel: true,
  },

  'keep: the last of each key': 'SELECT * FROM t KEEP LAST PER (k)',
  'keep: three rows of each key':
    'SELECT k, SUM(v), MIN(id) FROM t KEEP 3 ROWS PER (k, g) GROUP BY k',
  'keep: with slack': 'SELECT id FROM t KEEP 4 ROWS SLACK 5 PER (k)',
  'keep: every five rows':
    ccl(`; CREATE OUTPUT WINDOW Every5 PRIMARY KEY DEDUCED KEEP EVERY 5 ROWS AS SELECT * FROM w WHERE v > 0;
    CREATE OUTPUT WINDOW PerKey PRIMARY KEY DEDUCED AS SELECT * FROM w KEEP EVERY 5 ROWS PER (k)`),
  'keep: every eight rows of all': ccl(
    '; CREATE OUTPUT WINDOW o PRIMARY KEY DEDUCED KEEP EVERY 8 ROWS AS SELECT * FROM w',
  ),
  "keep: an input's own": ccl(
    'KEEP 12 ROWS; CREATE OUTPUT WINDOW o PRIMARY KEY DEDUCED AS SELECT k, AVG(price) AS mean FROM w GROUP BY k',
  ),
  'keep: a row replaces the one with its key': ccl(
    '; CREATE OUTPUT WINDOW o PRIMARY KEY (k) AS SELECT k, price FROM w',
  ),

  'values: arithmetic':
    each(`v / g; 10 / v; 7 % v; price / v; price % 2; cost / NULLIF(v, 0); cost % g; cost * 1.5 + v; -v; -(-price); v - (g - 1);
    2000000000 * g * 2; CASE WHEN v > 0 THEN 2000000000 ELSE 1 END * 4; price * 0.1 > 1; ABS(v); SIGN(cost); SIGN(price); v - -1`),
  'values: rounding and maths':
    each(`ROUND(price); ROUND(price, 1); ROUND(cost); ROUND(cost, 1); ROUND(v * 7, -1); TRUNC(price); TRUNC(cost, 1); FLOOR(price); CEIL(cost); FLOOR(v);
    SQRT(price); LN(v); LOG(price); LOG(g, price); LOG2(v); LOG10(cost); POWER(v, 2); EXP(v); SIN(price); COS(v); TAN(v); ASIN(price); ACOS(price); ATAN(v); ATAN2(v, g); DEGREES(v); RADIANS(v)`),
  'values: logic':
    each(`v IN (1, 2, NULL); v NOT IN (1, g); v BETWEEN g AND 5; NOT (v > 1 AND k = 'a') OR g = 1; (v > 1) IS NOT TRUE; (v > 1) IS FALSE; (v > 1) = (g > 1); k IS DISTINCT FROM label;
    k IS NOT NULL; COALESCE(k, label, 'none'); NULLIF(v, 2); GREATEST(v, g, 0); LEAST(price, cost); IF(v > 0, 'up', 'not up'); CASE g WHEN 1 THEN cost WHEN 2 THEN v END; label < 'a'; label = ' pad'; label IN ('12 ', 'north')`),
  'values: casts':
    each(`CAST(price AS BIGINT); CAST(cost AS BIGINT); CAST(price AS DECIMAL(3, 1)); CAST(cost AS DECIMAL(2, 1)); CAST(v AS BOOLEAN); CAST(v > 1 AS BIGINT); CAST(v > 1 AS VARCHAR); CAST(cost AS VARCHAR);
    CAST(ts AS VARCHAR); CAST(ts AS DATE); CAST(CAST(ts AS DATE) AS VARCHAR); CAST(label AS BIGINT); TRY_CAST(label AS DOUBLE)`),
  'values: text':
    each(`k || label || v; CONCAT(k, '-', v); CONCAT_WS(k, label, g, 'z'); LENGTH(label); UPPER(label); LOWER(label); TRIM(label); TRIM(label, 'nh'); LTRIM(label); RTRIM(label, 'hc'); SUBSTRING(label, 2, 3); SUBSTRING(label, g);
    LEFT(label, 2); RIGHT(label, g); POSITION('o' IN label); STRPOS(label, k); POSITION(label || '' IN k); CONTAINS(label, k); STARTS_WITH(label, 'n'); ENDS_WITH(label, k); REPLACE(label, k, '$1'); REVERSE(label); REPEAT(k, g); LPAD(label, 6, '.'); RPAD(label, 3);
    SPLIT_INDEX(label, ',', 1); SPLIT_PART(label, ',', 2); label LIKE '%o_t%'; label LIKE 'a\\_%'; label LIKE '%!%c' ESCAPE '!'; label NOT ILIKE 'no%'`),
  'values: times':
    each(`ts + INTERVAL '90' MINUTE; ts - INTERVAL '400' DAY; ts + INTERVAL '11' MONTH; ts + v * INTERVAL '1.5' SECOND; CAST(ts AS DATE) - v; CAST(ts AS DATE) - DATE '2026-01-01'; ts - TIMESTAMP '2026-03-14 09:00' > INTERVAL '2' MINUTE;
    YEAR(ts); QUARTER(ts); MONTH(ts); WEEK(ts); DAY(ts); DAYOFYEAR(ts); DAYOFWEEK(ts); EXTRACT(DOW FROM ts); EXTRACT(ISODOW FROM ts); HOUR(ts); MINUTE(ts); SECOND(ts); EXTRACT(EPOCH FROM ts) - 1773000000;
    DATE_TRUNC('minute', ts); DATE_TRUNC('week', ts); DATE_TRUNC('quarter', ts); FLOOR(ts TO HOUR); DATE_TRUNC('month', CAST(ts AS DATE)); DATE_BIN(INTERVAL '7' SECOND, ts); TIMESTAMPADD(WEEK, v, ts); TIMESTAMPADD(MONTH, v, ts);
    TIMESTAMPDIFF(SECOND, ts, TIMESTAMP '2026-03-14 09:01'); UNIX_TIMESTAMP(ts); TO_TIMESTAMP(v); TO_TIMESTAMP(price); TO_TIMESTAMP_LTZ(v, 3); DATE_FORMAT(ts, 'dd.MM.yy H:mm'); ts AT TIME ZONE 'Asia/Kolkata'; DATE_TRUNC('day', ts, 'Pacific/Honolulu'); CAST(ts - INTERVAL '60' YEAR AS DATE)`),
  'values: any text stays text': {
    script: `CREATE VIEW "a\`b'; --" AS SELECT label AS "select", ts AS "\`", label || '${HOSTILE.replaceAll("'", "''")}' AS "x' */ ;" FROM t;
      SELECT "select", "x' */ ;", window_end FROM ${call('TUMBLE', `"a\`b'; --"`, '"`"', [60])}`,
    change: row => (row.id % 2 ? row : { ...row, label: HOSTILE }),
    carried: true,
  },
};
