// Installing from a git URL, which builds the package from a clone.
import assert from 'node:assert/strict';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { folderWith, projectWith, root, runIn } from '../support/folders.mjs';

test('it installs from a git URL', () => {
  // A new repository of the working files, so that what is not committed yet is tested too.
  const repository = folderWith();
  const files = runIn(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter(file => file && existsSync(join(root, file)))) {
    cpSync(join(root, file), join(repository, file));
  }
  const git = (...args) =>
    runIn(repository, 'git', '-c', 'user.name=t', '-c', 'user.email=t@t.invalid', ...args);
  git('init');
  git('add', '.');
  git('commit', '--no-gpg-sign', '--message', 'Everything');

  // An optimised build would take minutes, and show no more.
  Object.assign(process.env, {
    TUMBLEHOP_QUICK: '1',
    CARGO_TARGET_DIR: join(root, 'target/from-git'),
  });
  const project = projectWith({}, `git+${pathToFileURL(repository)}`);
  const program = `require('tumblehop').query('SELECT 6 * 7 AS n').rows[0].n`;
  assert.equal(runIn(project, process.execPath, '--print', program), '42');
});
