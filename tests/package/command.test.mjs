// The `tumblehop` command.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { on, once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { folderWith, root } from '../support/folders.mjs';

const COMMAND = join(root, 'dist/command.js');
const ALL = 'SELECT * FROM sales';
const TOTALS = 'SELECT shop, SUM(total) AS total FROM sales GROUP BY shop';

const cwd = folderWith({
  'sales.csv': 'shop,total\n=A,1\nB,20\n=A,3\n',
  'towns.json': '[{ "shop": "B", "town": "Ulm" }]',
  'bad.csv': 'n\n1\nfive\n',
  'late word.csv': `n\n${'1\n'.repeat(200_000)}many\n`,
  'words.csv': `n\n${'word\n'.repeat(20_000)}`,
  'totals.sql': Buffer.from(`\ufeff${TOTALS}`, 'utf16le'),
  'two.sql': `CREATE VIEW shops AS SELECT DISTINCT shop FROM sales; ${TOTALS}`,
  'project/bids.ccl': `CREATE INPUT WINDOW Bids SCHEMA (Id integer) PRIMARY KEY (Id);
    CREATE OUTPUT WINDOW O PRIMARY KEY DEDUCED AS SELECT * FROM Bids;
    ATTACH INPUT ADAPTER a TYPE xml_in TO Bids PROPERTIES dir='data', filePattern='*.xml';`,
  'project/data/b.xml': '<Bids ESP_OPS="i" Id="2"/><Bids ESP_OPS="i" Id="1"/>',
  'project/data/a.xml': '<Bids Id="1"/>',
  'terminal.cjs': 'process.stdout.isTTY = true;',
});

const run = (args, input = '', nodeOptions = []) =>
  spawnSync(process.execPath, [...nodeOptions, COMMAND, ...args], { cwd, input, encoding: 'utf8' });

function printed(...call) {
  const { status, stdout, stderr } = run(...call);
  assert.equal(status, 0, stderr);
  return stdout;
}

test('each format', () => {
  const as = (...options) => printed(['totals.sql', 'sales.csv', ...options]);
  const rows = [
    { shop: '=A', total: 4 },
    { shop: 'B', total: 20 },
  ];
  assert.equal(as(), "shop,total\n'=A,4\nB,20\n");
  assert.equal(as('--raw'), 'shop,total\n=A,4\nB,20\n');
  assert.deepEqual(JSON.parse(as('--format', 'json')), rows);
  assert.equal(as('--format=jsonl'), rows.map(row => `${JSON.stringify(row)}\n`).join(''));
  assert.equal(
    as('-f', 'table'),
    ' shop | total\n------+-------\n =A   |     4\n B    |    20\n(2 rows)\n',
  );
});

test('files find their inputs by name, by NAME=, or as the only one', () => {
  const script = ['-e', '-- a comment first\nSELECT town FROM sales JOIN towns USING (shop)'];
  assert.equal(printed([...script, 'towns.json', 'sales.csv']), 'town\nUlm\n');
  assert.equal(printed([...script, 'towns.json', 'sales=-'], 'shop\nB\n'), 'town\nUlm\n');
  assert.equal(printed(['-e', 'SELECT town FROM t', 'towns.json']), 'town\nUlm\n');
});

test('a file is read twice, so its last row counts for its types', () => {
  assert.equal(printed(['-e', 'SELECT MAX(n) AS n FROM t', 'late word.csv']), 'n\nmany\n');
});

test('a terminal gets every output, and a pipe the last or the one named', () => {
  const atTerminal = printed(['two.sql', 'sales.csv'], '', ['--require', './terminal.cjs']);
  assert.match(atTerminal, /^shops\n shop\n.*\(2 rows\)\n\nresult\n shop \| total\n/s);
  assert.match(printed(['two.sql', 'sales.csv']), /^shop,total\n/);
  assert.equal(printed(['two.sql', 'sales.csv', '--output', 'shops', '--raw']), 'shop\n=A\nB\n');
});

test('a table shows control characters and does not obey them', () => {
  const table = printed(['-e', ALL, '-', '-f', 'table'], '[{ "text": "\\u001b[2J\\n" }]');
  assert.match(table, / \\u001b\[2J\\n\n/);
});

test('adapters read beside the script, and rejected rows go to standard error', () => {
  const { status, stdout, stderr } = run(['project/bids.ccl']);
  assert.deepEqual([status, stdout], [0, 'Id\n1\n2\n']);
  assert.match(stderr, /rejected\[duplicate-key\]: Bids/);
});

test('parameters and bad rows', () => {
  const params = ['-e', 'SELECT :n + 1 AS n, :code AS code', '-p', 'n=2', '--param', 'code=007'];
  assert.equal(printed([...params, '-f', 'jsonl']), '{"n":3,"code":"007"}\n');
  const script = 'CREATE TABLE t (n INT); SELECT * FROM t';
  assert.equal(printed(['-e', script, 'bad.csv', '--on-bad-row', 'reject']), 'n\n1\n');
});

const FAILURES = [
  [1, /error\[unknown-column\].*shp.*\^\^\^/s, ['-e', 'SELECT shp FROM sales', 'sales.csv']],
  [1, /error\[syntax\]/, ['-e', 'SELEC * FORM sales', 'sales.csv']],
  [1, /error\[data\].*five/s, ['-e', 'CREATE TABLE t (n INT); SELECT * FROM t', 'bad.csv']],
  [1, /nope/, ['-e', ALL, 'sales.csv', '--output', 'nope']],
  [1, /limit of 2\..*raise --limit resultRows/s, ['-e', ALL, 'sales.csv', '--limit=resultRows=2']],
  [2, /resultRows.*not rows/, ['totals.sql', '--limit', 'rows=2']],
  [2, /whole number.*not resultRows=0/, ['totals.sql', '--limit', 'resultRows=0']],
  [2, /project can't be read/, ['project']],
  [2, /sales\.csv\/x can't be read: not a directory/, ['totals.sql', 'sales.csv/x']],
  [2, /none\.csv can't be read/, ['totals.sql', 'none.csv', '--to', 'flink']],
  [2, /script/, []],
  [2, /--colour/, ['totals.sql', '--colour']],
  [2, /xml/, ['totals.sql', '--format', 'xml']],
  [2, /none\.sql.*no such file/, ['none.sql']],
  [2, /none\.csv.*no such file/, ['totals.sql', 'none.csv']],
  [2, /folder/, ['totals.sql', 'project']],
  [2, /no input shops.*sales/, ['totals.sql', 'shops=sales.csv']],
  [2, /given twice/, ['totals.sql', 'sales.csv', 'sales.csv']],
  [2, /NAME=bad\.csv/, ['-e', 'SELECT * FROM a, b', 'bad.csv']],
];

for (const [expected, pattern, args] of FAILURES) {
  test(`status ${expected} for ${args.join(' ')}`, () => {
    const { status, stdout, stderr } = run(args);
    assert.deepEqual([status, stdout], [expected, ''], stderr);
    assert.match(stderr, pattern);
  });
}

test('help and version', () => {
  assert.match(printed(['--help']), /Usage: tumblehop/);
  assert.match(printed(['--version']), /^\d+\.\d+\.\d+\n$/);
});

test('a reader that leaves early is no error', async () => {
  const child = spawn(process.execPath, [COMMAND, '-e', ALL, 'late word.csv'], { cwd });
  child.stdout.once('data', () => child.stdout.destroy());
  assert.deepEqual(await once(child, 'exit'), [0, null]);
});

test('nor is one that leaves the changes, or the rejected rows', async () => {
  const rejects = 'CREATE TABLE t (n DATE); SELECT COUNT(*) FROM t';
  for (const [stream, ...args] of [
    ['stdout', ALL, 'late word.csv', '--changes'],
    ['stderr', rejects, 'words.csv', '--on-bad-row', 'reject'],
  ]) {
    const child = spawn(process.execPath, [COMMAND, '-e', ...args], { cwd });
    child[stream].once('data', () => child[stream].destroy());
    assert.deepEqual(await once(child, 'exit'), [0, null], stream);
  }
});

test('--limit raises a limit', () => {
  const script = `SELECT COUNT(*) AS n FROM HOP((SELECT TIMESTAMP '2026-01-01' AS ts), ts,
    INTERVAL '1' SECOND, INTERVAL '2' DAY)`;
  assert.match(run(['-e', script]).stderr, /raise --limit windowsPerRow/);
  assert.equal(printed(['-e', script, '--limit', 'windowsPerRow=2e5']), 'n\n172800\n');
});

test('--changes gives each row its own changes, in each format', () => {
  const as = format => printed(['totals.sql', 'sales.csv', '--changes', '--raw', '-f', format]);
  assert.equal(as('csv'), '_op,shop,total\ninsert,=A,1\ninsert,B,20\nupdate,=A,4\n');
  assert.equal(as('table').split('\n')[2], '~ result  shop==A  total=4');
  assert.deepEqual(
    JSON.parse(as('json')).map(change => change.before?.total),
    [undefined, undefined, 1],
  );
});

test('--changes reads standard input unless an adapter feeds the input', () => {
  const commented = `-- No need to attach input adapters.\n${ALL}`;
  const piped = printed(['-e', commented, '--changes', '-f', 'csv'], 'n\n1\n');
  assert.equal(piped, '_op,n\ninsert,1\n');
  const adapted = printed(['project/bids.ccl', '--changes', '-f', 'csv'], 'Id\n9\n');
  assert.equal(adapted, '_op,Id\ninsert,1\ninsert,2\n');
});

test(
  '--changes prints as rows arrive, and as the clock expires them',
  { timeout: 60_000 },
  async () => {
    const child = spawn(process.execPath, [COMMAND, '-e', `${ALL} KEEP 100 MILLIS`, '--changes']);
    const lines = on(createInterface(child.stdout), 'line');
    const next = async () => {
      const { op, row } = JSON.parse((await lines.next()).value[0]);
      return [op, row.total];
    };
    try {
      child.stdin.write('shop,total\nA,1\n');
      assert.deepEqual(
        [await next(), await next()],
        [
          ['insert', 1],
          ['delete', 1],
        ],
      );
      child.stdin.write('B,2\n');
      assert.deepEqual(await next(), ['insert', 2]);
    } finally {
      child.stdin.end();
    }
    assert.deepEqual(await once(child, 'exit'), [0, null]);
  },
);
