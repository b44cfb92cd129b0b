// The command over inputs that are slow, silent or large.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { on, once } from 'node:events';
import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { folderWith, root } from '../support/folders.mjs';

const COMMAND = join(root, 'dist/command.js');
const WITH_PIPES = { timeout: 120_000, skip: process.platform === 'win32' };
const numbers = (count, from = 0) =>
  Array.from({ length: count }, (_, n) => `${from + n}\n`).join('');

/** Starts the command. It is ended with the test, so that a failure leaves nothing waiting. */
function start(context, args, cwd) {
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd });
  context.after(() => child.kill());
  const reader = stream => {
    const lines = on(createInterface(stream), 'line');
    return async () => (await lines.next()).value[0];
  };
  return { child, nextLine: reader(child.stdout), nextWarning: reader(child.stderr) };
}

/** Follows named pipes, one for each input. */
function follow(context, script, names, files = {}) {
  const cwd = folderWith(files);
  execFileSync('mkfifo', names, { cwd });
  // Open for reading too, which does not wait for the other end.
  const pipes = Object.fromEntries(names.map(name => [name, openSync(join(cwd, name), 'r+')]));
  const args = ['-e', script, ...names, ...Object.keys(files), '--changes'];
  const { child, nextLine, nextWarning } = start(context, args, cwd);
  return {
    nextWarning,
    send: (name, text) => writeSync(pipes[name], text),
    nextRow: async () => JSON.parse(await nextLine()).row,
    end: () => (Object.values(pipes).forEach(pipe => closeSync(pipe)), once(child, 'exit')),
  };
}

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const UNION = NAMES.map(name => `SELECT n FROM ${name}`).join(' UNION ALL ');

for (const declared of ['', NAMES.map(name => `CREATE TABLE ${name} (n INT);`).join('')]) {
  test(
    `quiet pipes hold up no other, ${declared ? 'declared' : 'undeclared'}`,
    WITH_PIPES,
    async context => {
      const { send, nextRow, end } = follow(context, declared + UNION, NAMES);
      for (const [n, name] of [...'fffaafcf'].entries()) {
        send(name, `{"n":${n}}\n`);
        assert.deepEqual(await nextRow(), { n });
      }
      assert.deepEqual(await end(), [0, null]);
    },
  );
}

test(
  'a large file waits, and says so, rather than guess the types of a silent pipe',
  WITH_PIPES,
  async context => {
    const script = 'SELECT a.ts FROM a JOIN big ON a.n = big.n';
    const { send, nextRow, nextWarning, end } = follow(context, script, ['a'], {
      'big.csv': `n\n${numbers(20_000)}`,
    });
    assert.match(await nextWarning(), /wait for the first rows of a/);
    send('a', 'n,ts\n19999,2026-03-04 10:00\n');
    assert.deepEqual(await nextRow(), { ts: '2026-03-04T10:00:00.000Z' });
    assert.deepEqual(await end(), [0, null]);
  },
);

test('a feed that trickles is printed before it ever pauses', WITH_PIPES, async context => {
  const { child, nextLine } = start(context, ['-e', 'SELECT n FROM t', '--changes']);
  child.stdin.write('n\n');
  const timer = setInterval(() => child.stdin.write('7\n'), 50);
  context.after(() => clearInterval(timer));
  assert.deepEqual(JSON.parse(await nextLine()).row, { n: 7 });
  clearInterval(timer);
});

test(
  'rows that nothing can change are printed before the input ends',
  WITH_PIPES,
  async context => {
    const { child, nextLine } = start(context, ['-e', 'SELECT * FROM t WHERE n > 0', '-']);
    child.stdin.on('error', () => {});
    child.stdin.write(`n\n${numbers(700_000)}`);
    assert.deepEqual([await nextLine(), await nextLine()], ['n', '1']);
  },
);

test('a result that is printed in parts is whole, in each format and after a fresh start', () => {
  // Only the last two rows say that the day comes first, so its types are inferred and it is read again.
  const count = 300_000;
  const rows = numbers(count).replaceAll('\n', ',\n');
  const cwd = folderWith({ 't.csv': `n,d\n${rows}${count},3/4/2026\n${count + 1},14/4/2026\n` });
  const run = (script, ...args) =>
    spawnSync(
      process.execPath,
      [COMMAND, '-e', `CREATE TABLE t (n INT, d DATE); ${script}`, 't.csv', ...args],
      {
        cwd,
        encoding: 'utf8',
        maxBuffer: Infinity,
      },
    );
  const csv = run('SELECT * FROM t').stdout;
  assert.ok(csv === `n,d\n${rows}${count},2026-04-03\n${count + 1},2026-04-14\n`);
  const json = JSON.parse(run('SELECT * FROM t', '-f', 'json').stdout);
  assert.ok(json.length === count + 2 && json.every(({ n }, at) => n === at));
  assert.ok(run('SELECT * FROM t ORDER BY n DESC').stdout.startsWith(`n,d\n${count + 1},`));
  assert.match(run('SELECT * FROM t', '--limit', `resultRows=${count}`).stderr, /resultRows/);
});

test('--encoding holds for files, standard input and adapters', () => {
  const lodz = Buffer.from('c\n\xa3\xf3d\x9f\n', 'latin1');
  const cwd = folderWith({ 't.csv': lodz });
  const run = (...args) =>
    spawnSync(process.execPath, [COMMAND, '-e', ...args], { cwd, input: lodz, encoding: 'utf8' });
  const adapted = `CREATE TABLE t (c VARCHAR);
    ATTACH INPUT ADAPTER a TYPE dsv_in TO t PROPERTIES file='t.csv', hasHeader=true; SELECT c FROM t`;
  for (const args of [['SELECT c FROM t', 't.csv'], ['SELECT c FROM t', '-'], [adapted]]) {
    const { stdout, stderr } = run(...args, '--encoding', 'windows-1250');
    assert.deepEqual([stdout, stderr], ['c\nŁódź\n', '']);
    assert.match(run(...args).stderr, /Windows-1252.*--encoding/s);
  }
  assert.equal(run('SELECT 1', '--encoding', 'polish').status, 2);
});
