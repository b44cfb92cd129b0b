// How the processor time of the parser, each reader and each operator grows at ten times the size.
import { check, columns, open, query } from 'tumblehop';
import { figure, medians } from './measure.mjs';

/** Sorting and cache misses take it above 10. Were it quadratic, it would be 100. */
const MOST = 25;

const range = (length, make) => Array.from({ length }, (_, at) => make(at));
const list = (length, make, between = ', ') => range(length, make).join(between);

/** Each case is given a size, prepares its input, and returns the work to be timed. */
function worst(name, size, cases) {
  const timed = (work, times) => () => {
    const start = process.cpuUsage();
    for (let time = 0; time < times; time++) work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / times;
  };
  const ratios = Object.entries(cases).map(([label, prepare]) => {
    const trials = [timed(prepare(size), 5), timed(prepare(10 * size), 1)];
    trials.forEach(trial => trial());
    const [small, large] = medians(trials, 3);
    return [label, large / small];
  });
  const detail = ratios.map(([label, ratio]) => `${label} ${ratio.toFixed(1)}`).join(', ');
  const value = Math.max(...ratios.map(([, ratio]) => ratio));
  return figure(`Processor time at ten times the size: ${name}`, value, detail, { most: MOST });
}

const each = (cases, prepare) =>
  Object.fromEntries(
    Object.entries(cases).map(([label, it]) => [label, size => prepare(it, size)]),
  );

const SCRIPTS = {
  'sort keys': n => `SELECT n FROM t ORDER BY ${list(n, at => `n + ${at}`)}`,
  OR: n => `SELECT n FROM t WHERE ${list(10 * n, at => `n = ${at}`, ' OR ')}`,
  IN: n => `SELECT n FROM t WHERE n IN (${list(10 * n, at => at)})`,
  CASE: n => `SELECT CASE n ${list(10 * n, at => `WHEN ${at} THEN 1`, ' ')} END FROM t`,
  VALUES: n => `INSERT INTO t VALUES ${list(10 * n, at => `(${at})`)}; SELECT n FROM t`,
  'UNION ALL': n => list(n, () => 'SELECT n FROM t GROUP BY n', ' UNION ALL '),
  columns: n => `SELECT ${list(n, at => `n + ${at} AS c${at}`)} FROM t`,
  aggregates: n => `SELECT ${list(n, at => `SUM(n + ${at})`)} FROM t`,
  'GROUP BY': n =>
    `SELECT ${list(n, at => `n + ${at} AS c${at}`)} FROM t GROUP BY ALL ORDER BY ${list(n, at => `c${at}`)}`,
  'a wide table': n =>
    `CREATE TABLE w (${list(n, at => `c${at} INT`)}); SELECT ${list(n, at => `c${at} + 1`)} FROM w`,
  OVER: n => `SELECT ${list(n, at => `LAG(n, ${at}) OVER (ORDER BY n)`)} FROM t`,
  views: n => list(n, at => `CREATE VIEW t${at + 1} AS SELECT n FROM t${at || ''};`, '\n'),
};

function plan(make, size) {
  const script = `CREATE TABLE t (n INT); ${make(size)}`;
  const error = check(script).find(({ severity }) => severity === 'error');
  if (error) throw new Error(error.message);
  return () => query(script);
}

const record = n => ({ n, ts: new Date(1.7e12 + n).toISOString(), k: `key ${n}` });
const lines = (size, write) => list(size, n => write(record(n)), '\n');

const READERS = {
  CSV: size => `n,ts,k\n${lines(size, ({ n, ts, k }) => `${n},${ts},"${k}"`)}`,
  'a printed table': size =>
    `n | ts | k\n--+----+--\n${lines(size, row => Object.values(row).join(' | '))}`,
  JSON: size => JSON.stringify(range(size, record)),
  'JSON Lines': size => lines(size, JSON.stringify),
  XML: size => lines(size, ({ n, ts, k }) => `<row n="${n}" ts="${ts}" k="${k}"/>`),
  'one long field': size => `n,k\n1,"${'a,""\n'.repeat(10 * size)}"`,
  'long strings': size => range(size / 100, n => ({ n, k: `${'x'.repeat(17_000)}${1e6 + n}end` })),
  objects: size => range(size, record),
  columns: size => columns({ n: range(size, n => n), k: range(size, n => `key ${n}`) }),
};

const wide = size => ({ n: 1, k: 'a', ...Object.fromEntries(range(size, at => [`c${at}`, at])) });

/** Ten rows, with as many fields as the size. */
const WIDE = {
  CSV: size => [Object.keys(wide(size)), ...Array(10).fill(Object.values(wide(size)))].join('\n'),
  JSON: size => JSON.stringify(Array(10).fill(wide(size))),
  objects: size => Array(10).fill(wide(size)),
};

function read(make, size) {
  const t = make(size);
  return () => query('SELECT MAX(n), MAX(k) FROM t', { t });
}

const windows = (kind, lengths, by = '') =>
  `TABLE(${kind}(TABLE t ${by}, DESCRIPTOR(ts), ${lengths}))`;
const grouped = from => `SELECT k, COUNT(*) FROM ${from} GROUP BY k, window_start, window_end`;
const [SECOND, THREE] = ["INTERVAL '1' SECOND", "INTERVAL '3' SECOND"];

/** Those that look rows up by `k`. */
const KEYED = {
  'GROUP BY': 'SELECT k, SUM(n) FROM t GROUP BY k',
  DISTINCT: 'SELECT COUNT(DISTINCT k) FROM t',
  join: 'SELECT COUNT(*) FROM t a FULL JOIN t b ON a.k = b.k',
  'PARTITION BY': 'SELECT RANK() OVER (PARTITION BY k ORDER BY n) FROM t',
  TUMBLE: grouped(windows('TUMBLE', SECOND)),
  SESSION: grouped(windows('SESSION', SECOND, 'PARTITION BY k')),
  'KEEP PER': 'SELECT COUNT(*) FROM t KEEP 2 ROWS PER (k)',
};

const OPERATORS = {
  ...KEYED,
  WHERE: "SELECT n + 1 FROM t WHERE k LIKE '%1_3%'",
  'UNION ALL': 'SELECT n FROM t UNION ALL SELECT -n FROM t',
  'ORDER BY': 'SELECT n FROM t ORDER BY k DESC',
  LIMIT: 'SELECT n FROM t ORDER BY k DESC LIMIT 10',
  OVER: 'SELECT SUM(n) OVER (ORDER BY ts), LAG(n) OVER (ORDER BY ts) FROM t',
  'MEDIAN and STRING_AGG': "SELECT MEDIAN(n), STRING_AGG(k, ',') FROM t",
  'HOP rows': `SELECT n FROM ${windows('HOP', `${SECOND}, ${THREE}`)}`,
  HOP: grouped(windows('HOP', `${SECOND}, ${THREE}`)),
  CUMULATE: grouped(windows('CUMULATE', `${SECOND}, ${THREE}`)),
  'SESSION rows': `SELECT n, window_end FROM ${windows('SESSION', SECOND)}`,
  'KEEP a time': 'SELECT MAX(n) FROM t KEEP 1 HOUR',
  'KEEP EVERY': 'SELECT MAX(n) FROM t KEEP EVERY 100 ROWS',
  'EMIT FINAL': `${grouped(windows('TUMBLE', SECOND))} EMIT FINAL`,
};

/** Twenty blocks, each one of two that a hash can't tell apart. */
const blocks = pair => n => list(20, bit => pair[(n >> bit) & 1], '');

const COLLIDING = {
  'multiples of 2^32': n => n * 2 ** 32,
  'multiples of 2^16': n => n * 2 ** 16,
  'equal halves': n => n * (2 ** 32 + 1),
  'one length, start and end': n => `${'a'.repeat(20)}${1e6 + n}${'z'.repeat(20)}`,
  'a multiplier of 31': blocks(['Aa', 'BB']),
  'FNV-1a': fnvCollisions(),
};

/** Keys whose FNV-1a hashes share their low 16 bits, which depend on no higher ones. */
function fnvCollisions() {
  const after = (state, text) =>
    [...text].reduce((hash, letter) => ((hash ^ letter.charCodeAt()) * 0x193) & 0xffff, state);
  let state = 0x9dc5;
  const pairs = range(20, () => {
    for (let seen = new Map(), n = 36 ** 3; ; n += 37) {
      const [text, hash] = [n.toString(36), after(state, n.toString(36))];
      if (!seen.has(hash)) seen.set(hash, text);
      else return [seen.get((state = hash)), text];
    }
  });
  return n => pairs.map((pair, bit) => pair[(n >> bit) & 1]).join('');
}

function run(scripts, size, key = n => `key ${n}`) {
  // Through JSON, so that the strings are flat.
  const k = JSON.parse(JSON.stringify(range(size, key)));
  const t = columns({ n: range(size, n => n), ts: range(size, n => new Date(1.7e12 + 10 * n)), k });
  return () => scripts.forEach(script => query(script, { t }));
}

const ROW_BY_ROW = {
  'a running total': 'SELECT SUM(n) OVER (ORDER BY n) FROM t',
  "a partition's maximum": 'SELECT MAX(-n) OVER () FROM t',
  'a top ten': 'SELECT n FROM t ORDER BY n DESC LIMIT 10',
  MEDIAN: 'SELECT MEDIAN(n) FROM t',
  join: 'SELECT COUNT(*) FROM t a JOIN t b ON a.n = b.n + 1',
};

const feed = (script, size) => () => {
  const live = open(`CREATE TABLE t (n INT); ${script}`);
  for (let n = 0; n < size; n++) live.insert('t', { n });
  live.close();
};

export const scaling = () => [
  worst('scripts', 200, each(SCRIPTS, plan)),
  worst('readers', 20_000, each(READERS, read)),
  worst('wide inputs', 400, each(WIDE, read)),
  worst(
    'operators',
    20_000,
    each(OPERATORS, (script, size) => run([script], size)),
  ),
  worst(
    'keys that collide in a weak hash',
    10_000,
    each(COLLIDING, (key, size) => run(Object.values(KEYED), size, key)),
  ),
  worst('one row a call', 5000, each(ROW_BY_ROW, feed)),
];
