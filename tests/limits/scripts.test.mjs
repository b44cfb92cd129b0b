// Scripts that are long, deep or wide, or that double at every step.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { check, query } from 'tumblehop';
import { toFlinkSQL } from 'tumblehop/flink';
import { cappedAt, refused, valueOf } from './capped.mjs';
import { chain, counted, DEEPEST, list, twice } from './hostile.mjs';

const test = cappedAt({ seconds: 120, megabytes: 1024 });
const one = { t: { n: 1 } };
const doubling = step => chain(60, 'SELECT n FROM t', step);

const REFUSED = {
  'a script of 5 MB': [/4 MiB/, `SELECT 1${' '.repeat(5e6)}`],
  'a million parentheses': [/200 levels/, `SELECT ${'('.repeat(1e6)}`],
  'a sum of 200,000 terms': [/1,000/, `SELECT ${list(200_000, () => 'n', '+')} FROM t`],
  'too many columns': [/4,096/, `SELECT ${list(5000, () => 'n')} FROM t`],
  'too many branches': [/10,000/, list(20_000, () => 'SELECT 1', ' UNION ALL ')],
  'too many joins': [/a million/, `SELECT 1 FROM ${list(2000, at => `t t${at}`)}`],
  'rows that double by UNION ALL': [/100,000/, doubling(twice)],
  'rows that double by joins': [/20,000/, doubling(name => `SELECT a.n FROM ${name} a, ${name} b`)],
  'columns that double': [/4,096/, doubling(name => `SELECT *, * FROM ${name}`)],
  'aliases that double': [
    /a million/,
    `SELECT n AS a0, ${list(60, at => `a${at} + a${at} AS a${at + 1}`)} FROM t`,
  ],
  'sort keys that add up': [
    /4 million/,
    chain(
      1500,
      'SELECT n FROM t',
      name => `SELECT n FROM ${name} ORDER BY ${list(12, at => `n + ${at}`)} LIMIT 5`,
    ),
  ],
  'gigabytes in an INSERT': [
    /a million/,
    `CREATE TABLE u (s VARCHAR); INSERT INTO u VALUES ${list(1000, () => "(REPEAT('x', 9000000))")}; SELECT 1`,
  ],
};

for (const [name, [pattern, script]] of Object.entries(REFUSED)) {
  test(name, () => refused(() => query(script, one), pattern));
}

const ANSWERED = {
  'a value that doubles sixty times': [
    2 ** 60,
    chain(60, 'SELECT 1e0 AS n', name => `SELECT SUM(n) AS n FROM (${twice(name)})`),
  ],
  'an IN of 200,000 numbers': [
    50_000,
    `SELECT COUNT(*) FROM t WHERE n IN (${list(200_000, at => 2 * at)})`,
    100_000,
  ],
  'a CASE of 20,000 branches': [
    999,
    `SELECT MAX(CASE n ${list(20_000, at => `WHEN ${at} THEN ${at}`, ' ')} END) FROM t`,
    1000,
  ],
  '100,000 VALUES': [100_000, `SELECT COUNT(*) FROM (VALUES ${list(100_000, at => `(${at})`)}) v`],
  'a UNION ALL of a thousand aggregates': [
    1000 * 1000,
    `SELECT COUNT(*) FROM (${list(1000, () => 'SELECT n FROM t GROUP BY n', ' UNION ALL ')})`,
    1000,
  ],
  'a chain of a thousand CCL windows': [
    5,
    `CREATE INPUT WINDOW t SCHEMA (n integer) PRIMARY KEY (n);
     ${list(1000, at => `CREATE OUTPUT WINDOW t${at + 1} PRIMARY KEY DEDUCED KEEP 5 ROWS AS SELECT * FROM t${at || ''};`, '')}
     SELECT COUNT(*) FROM t1000`,
    50,
  ],
  'many calls that each build long text': [
    8e6 * 150,
    `SELECT ${list(150, () => "OCTET_LENGTH(REPEAT('x', 8000000 + n))", ' + ')} FROM t`,
  ],
  'a LIKE with many %': [false, `SELECT REPEAT('a', 1000000) LIKE '${'%a'.repeat(5000)}%b%'`],
};

for (const [name, [expected, script, rows = 1]] of Object.entries(ANSWERED)) {
  test(name, () => assert.equal(valueOf(script, { t: counted(rows) }), expected));
}

test('a value past its limit is NULL, with a warning that names the limit', () => {
  const long = "REPEAT('a', 1000000)";
  for (const [value, pattern] of [
    ["REPEAT('ab', 9000000000000)", /16 MiB/],
    ["LPAD('a', 9000000000000, 'x')", /16 MiB/],
    [`REPLACE(${long}, 'a', ${long})`, /16 MiB/],
    [`${long} LIKE '%${'a_'.repeat(5000)}b%'`, /4,096 bytes/],
    [`LTRIM(${long}, REPEAT('b', 1000000) || 'a')`, /4,096 bytes/],
    [`TRANSLATE(${long}, REPEAT('b', 1000000), '')`, /4,096 bytes/],
  ]) {
    const { rows, warnings } = query(`SELECT ${value} AS v`);
    assert.deepEqual(rows, [{ v: null }]);
    assert.match(warnings[0].message, pattern);
  }
});

test('a flood of problems is cut short', () => {
  const script = `SELECT COALESCE(${list(1000, () => 'n / 0')}) FROM t`;
  assert.equal(query(script, one).warnings.length, 100);
  assert.ok(check('SELECT nothing;'.repeat(2000)).length <= 300);
});

test('the deepest scripts fit the stack, in a worker too', async () => {
  const [scripts, expected] = [0, 1].map(at => DEEPEST.map(pair => pair[at]));
  assert.deepEqual(
    scripts.map(script => valueOf(script, one)),
    expected,
  );
  const worker = new Worker(
    `const { parentPort, workerData: [entry, scripts] } = require('node:worker_threads');
     import(entry).then(({ query }) =>
       parentPort.postMessage(scripts.map(script => query(script, { t: { n: 1 } }).rows[0].n)));`,
    { eval: true, workerData: [import.meta.resolve('tumblehop'), scripts] },
  );
  assert.deepEqual(await once(worker, 'message'), [expected]);
});

test('the export to Flink takes the deepest scripts, and has limits of its own', () => {
  for (const [script] of DEEPEST) assert.match(toFlinkSQL(script, one).sql, /SELECT/);
  refused(() => toFlinkSQL('SELECT n FROM t', { t: counted(2001) }, { rows: true }), /2000/);
  refused(() => toFlinkSQL(`SELECT n || '${'x'.repeat(3e5)}' FROM t`, one), /256 KiB/);
  const tiny = "SELECT * FROM HOP(t, ts, INTERVAL '0.001' SECOND, INTERVAL '1' DAY)";
  refused(() => toFlinkSQL(tiny, { t: counted(1) }), /less often\.$/);
});
