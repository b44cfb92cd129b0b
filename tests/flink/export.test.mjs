// The exporter, without Java: its options, notes and refusals. `npm run test:flink` proves the SQL.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { query } from 'tumblehop';
import { toFlinkSQL } from 'tumblehop/flink';
import { failure } from '../support/expect.mjs';
import { folderWith, root } from '../support/folders.mjs';
import { DIFFERENCES } from './differences.mjs';
import { prepare } from './rows.mjs';
import { SCRIPTS } from './scripts.mjs';

const TABLE = "CREATE TABLE t (k VARCHAR, v BIGINT, ts TIMESTAMP LATENESS INTERVAL '5' SECOND);\n";
const SESSION = "SESSION(TABLE t, DESCRIPTOR(ts), DESCRIPTOR(k), INTERVAL '20' MINUTE)";
const VISITS = `SELECT k, COUNT(*) AS n FROM TABLE(${SESSION}) GROUP BY k, window_start`;
const ROWS = [{ k: 'a', v: 1, ts: '2026-03-14 09:00' }];

/** On one line, without comments and without the quotes round plain names. */
const plain = ({ sql }) =>
  sql
    .replace(/^ *--.*/gm, '')
    .replace(/`(\w+)`/g, '$1')
    .replace(/\s+/g, ' ');
const exported = (select, inputs, options) => plain(toFlinkSQL(TABLE + select, inputs, options));

function includes(text, ...parts) {
  for (const part of parts) assert.ok(text.includes(part), `${part} is not in ${text}`);
}

test('a script has its table, watermark, connector, views and query', () => {
  includes(
    exported(`CREATE VIEW visits AS ${VISITS}; SELECT MAX(n) AS most FROM visits`),
    "TABLE t ( k STRING, v BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND )",
    "'connector' = 'filesystem', 'path' = 'file:///tmp/tumblehop/t', 'format' = 'json'",
    'VIEW visits AS SELECT k, COUNT(*) AS n',
    "SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '20' MINUTE)",
    'GROUP BY window_start, window_end, k; SELECT MAX(n) AS most FROM visits;',
  );
});

test('a computed column may be read, and may be the time or the key', () => {
  const table = (rest = '') => `CREATE TABLE c (ms BIGINT, at AS TO_TIMESTAMP_LTZ(ms, 3),
    seen AS at IS NULL ${rest}); INSERT INTO c VALUES (1000);`;
  const at = 'CAST(TO_TIMESTAMP_LTZ(ms, 3) AS TIMESTAMP(3))';
  const windows = "SELECT * FROM TABLE(SESSION(TABLE c, DESCRIPTOR(at), INTERVAL '1' HOUR))";
  for (const rest of ['', ', PRIMARY KEY (at)', ', WATERMARK FOR at AS at']) {
    includes(
      plain(toFlinkSQL(table(rest) + windows)),
      `TABLE c ( ms BIGINT, at AS ${at}, seen AS ${at} IS NULL, event_time AS COALESCE(`,
      'WATERMARK FOR event_time AS',
      'INSERT OVERWRITE c SELECT ms FROM',
    );
  }
});

test('CommonJS gives the same, and the root package has none of it', () => {
  const require = createRequire(import.meta.url);
  assert.deepEqual(
    require('tumblehop/flink').toFlinkSQL(TABLE + VISITS),
    toFlinkSQL(TABLE + VISITS),
  );
  assert.ok(!readFileSync(require.resolve('tumblehop/wasm')).includes('table.local-time-zone'));
});

test('every script of the comparison exports, and every difference draws its note', () => {
  for (const [name, entry] of Object.entries(SCRIPTS)) {
    const { script, inputs } = prepare(name, entry);
    assert.match(toFlinkSQL(script, inputs).sql, /^SELECT\b[^]*;\n$/m, name);
  }
  for (const [name, { script, rows, note }] of Object.entries(DIFFERENCES)) {
    const { notes } = toFlinkSQL(script, { t: rows });
    assert.match(notes.map(it => `${it.message} ${it.hint}`).join('\n'), note, name);
  }
});

test("the comparison's rows tell Flink's rules from the standard ones", () => {
  for (const name of ['basics: tumble', 'basics: cumulate', 'basics: session']) {
    const { script, inputs } = prepare(name, SCRIPTS[name]);
    const [flink, standard] = [script, script.replace("'flink'", "'standard'")].map(it =>
      query(it, inputs),
    );
    assert.ok(flink.rejected.length > 0 && flink.rejected.length < standard.rejected.length, name);
    assert.ok(flink.column('k').includes(null), name);
  }
});

test('notes point at their place, and those that a setting previews go with it', () => {
  const previewed = script => toFlinkSQL(script).notes.filter(note => /semantics/.test(note.hint));
  const [late, gap, ...others] = previewed(TABLE + VISITS);
  assert.deepEqual([late.span.line, gap.severity, gap.code, others], [1, 'note', 'differs', []]);
  includes((TABLE + VISITS).slice(gap.span.start, gap.span.end), SESSION);
  includes(toFlinkSQL(TABLE + VISITS).sql, `-- Note: ${gap.message}`);
  assert.deepEqual(previewed(`SET semantics = 'flink'; ${TABLE}${VISITS}`), []);
});

test('rows give an undeclared input its types, and are carried only when asked', () => {
  const script = 'SELECT * FROM t WHERE v > :least';
  const as = options =>
    plain(toFlinkSQL(script, { t: ROWS }, { params: { least: 3 }, ...options }));
  includes(as(), '( k STRING, v DOUBLE, ts TIMESTAMP(3) )', 'WHERE v > 3');
  assert.doesNotMatch(as(), /INSERT/);
  includes(
    as({ rows: true, path: '/data/' }),
    "'/data/try-out/t'",
    "'a', 1E0, TIMESTAMP '2026-03-14 09:00:00')",
  );
  assert.throws(() => toFlinkSQL('SELECT v FROM t', { t: [] }), failure('argument', /types of t/));
  assert.throws(
    () => exported(VISITS, { t: Array(2001).fill(ROWS[0]) }, { rows: true }),
    failure('limit'),
  );
});

test("a script's own INSERT is carried, or else noted", () => {
  const script = `${TABLE} INSERT INTO t (k) VALUES ('mine'); SELECT k FROM t`;
  includes(toFlinkSQL(script).sql, "'mine'");
  const { sql, notes } = toFlinkSQL(script, {}, { connector: 'kafka' });
  assert.ok(!sql.includes('mine') && notes.some(note => /INSERT are left out/.test(note.message)));
});

test('Kafka takes its topics and servers', () => {
  const both = 'CREATE TABLE u (k VARCHAR); SELECT * FROM t JOIN u USING (k)';
  const kafka = (select, options) => exported(select, {}, { connector: 'kafka', ...options });
  includes(
    kafka(VISITS, { topic: "it's", servers: 'a:1,b:2' }),
    "'connector' = 'kafka', 'topic' = 'it''s', 'properties.bootstrap.servers' = 'a:1,b:2'",
  );
  includes(kafka(both, { topic: { U: 'users' } }), "'topic' = 't'", "'topic' = 'users'");
  assert.throws(() => kafka(both, { topic: 'one' }), failure('argument', /several inputs/));
  assert.throws(() => kafka(both, { topic: { x: 'y' } }), failure('argument', /no input/));
  assert.throws(() => kafka(VISITS, { rows: true }), failure('argument', /write to the topic/));
  assert.throws(() => exported(VISITS, {}, { topic: 'a' }), failure('argument', /takes no topic/));
  assert.throws(() => kafka(VISITS, { server: 'a' }), failure('argument', /Did you mean servers/));
});

test('no name or text gets out of its quotes, a comment or its folder', () => {
  const name = "../x`'; DROP --";
  const script = `SELECT "${name}", 'a''\n;DROP' AS "b\nDROP" FROM "${name}"`;
  const { sql } = toFlinkSQL(script, { [name]: [{ [name]: name }] }, { rows: true });
  assert.doesNotMatch(sql.replace(/'[^'\n]*'|`[^`\n]*`|--.*/g, ''), /DROP|['`]/);
  assert.match(sql, /'path' = 'file:\/\/\/tmp\/tumblehop\/try-out\/[\w-]+'/);
});

const REFUSED = {
  'SELECT * FROM t KEEP 5 SECONDS': /KEEP by time/,
  'SELECT * FROM (SELECT k, COUNT(*) FROM t GROUP BY k) KEEP 2 ROWS': /rows that change/,
  'SELECT LEAD(v) OVER (ORDER BY ts) FROM t': /no LEAD/,
  'SELECT RANK() OVER (ORDER BY ts) FROM t': /no RANK/,
  'SELECT ROW_NUMBER() OVER (ORDER BY v DESC) FROM t': /top-N/,
  'SELECT v FROM t ORDER BY v OFFSET 2': /needs a LIMIT/,
  'SELECT LAST_VALUE(v) FROM t KEEP 3 ROWS': /only among inserts/,
  [`CREATE OUTPUT STREAM s AS ${VISITS}`]: /updates into inserts/,
  'SELECT INITCAP(k) FROM t': /no equivalent of INITCAP/,
  "SELECT * FROM TUMBLE(t, ts, INTERVAL '1500 microseconds')": /whole milliseconds/,
  "SELECT * FROM SESSION((SELECT ts + '1h' AS due FROM t), due, INTERVAL '1' HOUR)": /watermark/,
};

test('what Flink cannot say is refused, with its reason and place', () => {
  for (const [select, reason] of Object.entries(REFUSED)) {
    assert.throws(() => exported(select), failure('unsupported', reason, /at script:2:/), select);
  }
  const keyed = 'CREATE TABLE t (k VARCHAR PRIMARY KEY); SELECT * FROM t';
  for (const second of [{ k: 'a' }, { k: 'a', _op: 'delete' }, { k: null }]) {
    assert.throws(() => toFlinkSQL(keyed, { t: [{ k: 'a' }, second] }), failure('unsupported'));
  }
  assert.throws(() => exported('SELECT nope FROM t'), failure('unknown-column'));
  const nested = `SELECT ${'GREATEST('.repeat(40)}v${', v)'.repeat(40)} FROM t`;
  assert.throws(() => exported(nested), failure('limit', /256 KiB/));
});

test('an output that Flink cannot say does not hold up another', () => {
  const script = `${TABLE} CREATE VIEW a AS SELECT k FROM t; CREATE VIEW b AS SELECT v FROM t KEEP 1 HOUR`;
  const { sql, notes } = toFlinkSQL(script, {}, { output: 'a' });
  assert.ok(sql.endsWith('FROM `a`;\n') && !sql.includes('`b`'));
  assert.match(notes[0].message, /left out.*KEEP by time/);
});

test('the command prints the same, with the notes on standard error', () => {
  const csv = 'k,v,ts\na,1,2026-03-14 09:00\n';
  const cwd = folderWith({ 'visits.sql': VISITS, 't.csv': csv });
  const run = (...args) =>
    spawnSync(process.execPath, [join(root, 'dist/command.js'), ...args], {
      cwd,
      encoding: 'utf8',
    });
  const call = ['visits.sql', 't.csv', '--to', 'flink'];
  const { status, stdout, stderr } = run(...call, '--rows');
  assert.deepEqual([status, stdout], [0, toFlinkSQL(VISITS, { t: csv }, { rows: true }).sql]);
  assert.match(stderr, /one gap apart/);
  includes(run(...call, '--kafka', 'b:9', '--topic', 't=in').stdout, "'b:9'", "'topic' = 'in'");
  assert.equal(run('-e', 'SELECT * FROM t KEEP 1 HOUR', 't.csv', '--to', 'flink').status, 1);
  for (const wrong of [['--to', 'spark'], ['--rows'], ['--to', 'flink', '--changes']]) {
    assert.equal(run('visits.sql', ...wrong).status, 2, wrong.join(' '));
  }
});
