// Scripts that are too long or deep to write out, and work that would never end.
export const range = (length, make = at => at) => Array.from({ length }, (_, at) => make(at));
export const list = (length, make, between = ', ') => range(length, make).join(between);

/** Rows with a number `n` from 0, and a time `ts` each second. */
export const counted = length => range(length, n => ({ n, ts: new Date(1.7e12 + n * 1000) }));

/** Common table expressions, each made by `step` from the name of the one before. */
export const chain = (length, first, step, select = '*') =>
  `WITH c0 AS (${first}), ${list(length, at => `c${at + 1} AS (${step(`c${at}`)})`)}
   SELECT ${select} FROM c${length}`;

export const twice = name => `SELECT * FROM ${name} UNION ALL SELECT * FROM ${name}`;

const LONGEST_SUM = list(1000, () => 'n', ' + ');
const nest = (open, core, close) => open.repeat(200) + core + close.repeat(200);

/** Scripts that need the most stack, each with its result where `t` is one row and `n` is 1. */
export const DEEPEST = [
  [nest('SELECT n FROM (', `SELECT ${LONGEST_SUM} AS n FROM t`, ')'), 1000],
  [nest('WITH c AS (', `SELECT ${LONGEST_SUM} AS n FROM t`, ') SELECT n FROM c'), 1000],
  [
    `SELECT ${nest(
      'ABS(',
      list(800, () => 'n', ' + '),
      ')',
    )} AS n FROM t`,
    800,
  ],
  [`SELECT ${nest('CASE WHEN n = 1 THEN ', 'n', ' END')} AS n FROM t`, 1],
  [nest('SELECT u.n FROM t JOIN (', `SELECT ${LONGEST_SUM} AS n FROM t`, ') u ON TRUE'), 1000],
  [`SELECT n FROM t WHERE ${nest('FALSE OR TRUE AND TRUE = (', 'n = 1', ')')}`, 1],
  [`SELECT ${LONGEST_SUM} AS n FROM t GROUP BY n`, 1000],
];

/** Within the limit on nesting, but with ten levels of the tree in each. */
export const TOO_TALL = `SELECT ${nest('a OR a AND a <=> a = a LIKE a || a + a * a ^ ABS(', 'n', ')')}`;

const daily = (kind, from = 't') =>
  `TABLE(${kind}(TABLE ${from}, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '1' DAY))`;

/** Over 30,000 `counted` rows as `t`, each passes the limit that is named. */
export const RUNAWAYS = {
  'a cross join': ['joinPairs', 'SELECT * FROM t a, t b'],
  'a cross join that is only counted': ['joinPairs', 'SELECT COUNT(*) FROM t a, t b'],
  'a join that nothing matches': ['joinPairs', 'SELECT * FROM t a, t b WHERE a.n + b.n < 0'],
  'a self-join on one key': ['joinPairs', 'SELECT 1 FROM t a JOIN t b ON a.n * 0 = b.n * 0'],
  'a join of aggregates': [
    'joinPairs',
    'WITH g AS (SELECT n FROM t GROUP BY n) SELECT COUNT(*) FROM g a, g b',
  ],
  'a self-join on two keys': ['resultRows', 'SELECT 1 FROM t a JOIN t b ON a.n % 2 = b.n % 2'],
  'a HOP just under its limit': ['resultRows', `SELECT n FROM ${daily('HOP')}`],
  'a HOP of a HOP': [
    'memoryBytes',
    chain(3, 'SELECT ts FROM t', name => `SELECT ts FROM ${daily('HOP', name)}`, 'COUNT(*)'),
  ],
  'a CUMULATE with a key a row': [
    'memoryBytes',
    `SELECT COUNT(*) FROM ${daily('CUMULATE')} GROUP BY n, window_start, window_end`,
  ],
  'thousands of aggregates a row': [
    'memoryBytes',
    `SELECT ${list(2000, at => `STDDEV(n + ${at}e0)`)} FROM t GROUP BY n`,
  ],
  'a wide result': [
    'memoryBytes',
    `SELECT ${list(1000, at => `a.n + ${at}`)} FROM t a JOIN t b ON a.n % 9 = b.n % 9`,
  ],
  'text that doubles': [
    'memoryBytes',
    chain(60, 'SELECT CAST(n AS VARCHAR) AS s FROM t', name => `SELECT s || s AS s FROM ${name}`),
  ],
  'text that doubles in an aggregate': [
    'memoryBytes',
    chain(60, "SELECT 'a' AS s", name => `SELECT STRING_AGG(s, '') AS s FROM (${twice(name)})`),
  ],
  REPEAT: ['memoryBytes', 'SELECT REPEAT(CAST(n AS VARCHAR), 1000000) FROM t'],
  LPAD: ['memoryBytes', "SELECT LPAD(CAST(n AS VARCHAR), 10000000, 'ab') FROM t"],
  STRING_AGG: ['memoryBytes', "SELECT STRING_AGG(REPEAT('x', 1000000), '') FROM t"],
  'a running STRING_AGG': [
    'memoryBytes',
    "SELECT STRING_AGG(REPEAT('x', 100), '') OVER (ORDER BY n) FROM t",
  ],
};
