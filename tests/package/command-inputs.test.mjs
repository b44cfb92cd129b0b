// How the command reads its data: named formats, gzip, several files, and the options of a feed.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { folderWith, root } from '../support/folders.mjs';

const ALL = 'SELECT * FROM t';
const cwd = folderWith({
  'a.log': '10:00:01 up\n',
  'a.log.1.gz': Buffer.concat([gzipSync('10:00:02 down\n'), gzipSync('10:00:03 up\n')]),
  'a.csv.gz': gzipSync('n\n1\n'),
  'b.csv': 'n\nx\n',
  'cut.gz': gzipSync('n\n1\n').subarray(0, -2),
  'times.csv': 'ts\n10:01\n10:11\n10:41\n',
});

function run(script, args, input = '') {
  const command = [join(root, 'dist/command.js'), '-e', script, ...args];
  return spawnSync(process.execPath, command, { cwd, input, encoding: 'utf8' });
}

function printed(...call) {
  const { status, stdout, stderr } = run(...call);
  assert.equal(status, 0, stderr);
  return stdout;
}

test('rotated logs and a gzipped pipe feed one input', () => {
  assert.equal(
    printed(ALL, ['a.log', 'a.log.1.gz', '-', '--input-format', 'lines'], gzipSync('end')),
    'line\n10:00:01 up\n10:00:02 down\n10:00:03 up\nend\n',
  );
  assert.match(run(ALL, ['a.log']).stderr, /--input-format lines/);
});

test('a delimiter, and no header', () => {
  const args = ['-', '--delimiter', '\\t', '--no-header'];
  assert.equal(printed(ALL, args, 'a,b\t1'), 'column1,column2\n"a,b",1\n');
});

test('gzip is unpacked for a plan, an export and an adapter too', () => {
  assert.match(printed('SELECT n + 1 FROM t', ['a.csv.gz', '--explain']), /Output/);
  assert.match(printed(ALL, ['a.csv.gz', '--to', 'flink']), /BIGINT/);
  const script = `CREATE INPUT WINDOW t SCHEMA (n integer) PRIMARY KEY (n);
    ATTACH INPUT ADAPTER a TYPE dsv_in TO t PROPERTIES file='a.csv.gz', hasHeader=true; ${ALL}`;
  assert.equal(printed(script, []), 'n\n1\n');
});

test('an error names its file', () => {
  for (const [file, pattern] of [
    ['b.csv', /line 2 of b\.csv \(input t\)/],
    ['cut.gz', /cut\.gz \(input t\) starts as gzip, but is damaged/],
  ]) {
    const { status, stderr } = run(`CREATE TABLE t (n INT); ${ALL}`, ['a.csv.gz', file]);
    assert.equal(status, 1);
    assert.match(stderr, pattern);
  }
});

test('--retain deletes old results, and --max-ahead rejects rows from the future', () => {
  const table = 'CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts);';
  const counts = `${table} SELECT MINUTE(window_start) AS m, COUNT(*) AS n
    FROM TUMBLE(t, ts, INTERVAL '10' MINUTE) GROUP BY window_start`;
  const args = ['times.csv', '--changes', '-f', 'csv', '--retain', '25 minutes'];
  assert.match(printed(counts, args), /^delete,0,1$/m);
  const ahead = ['--changes', '--max-ahead', '1h', '--idle', '5s'];
  const { stdout, stderr } = run(`${table} ${ALL}`, ahead, 'ts\n9999-01-01\n');
  assert.equal(stdout, '');
  assert.match(stderr, /ahead/);
});

test('wrong calls', () => {
  for (const [args, pattern] of [
    [['--format', 'lines'], /--input-format lines/],
    [['--input-format', 'json', '--no-header'], /does not go with/],
    [['--delimiter', '::'], /one ASCII character/],
    [['--idle', '5s'], /only with --changes/],
    [['--changes', '--retain', '5'], /with its unit/],
    [['a.log', 'a.log'], /given twice/],
  ]) {
    const { status, stderr } = run(ALL, args);
    assert.equal(status, 2);
    assert.match(stderr, pattern);
  }
});
