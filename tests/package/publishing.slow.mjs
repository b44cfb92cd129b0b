// The other ways in which people get tumblehop: a registry's checks, a git URL, and the crate.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { folderWith, packTarball, projectWith, root, runIn } from '../support/folders.mjs';

const tool = name => join(root, 'tests/node_modules/.bin', name);

test('publint and are-the-types-wrong find nothing', () => {
  const tarball = packTarball();
  assert.doesNotMatch(runIn(root, tool('publint'), '--strict', tarball), /Errors|Warnings/);
  assert.match(runIn(root, tool('attw'), tarball, '--exclude-entrypoints', 'wasm'), /No problems/);
});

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

test('a crate outside the checkout can use the packaged core', () => {
  const target = ['--target-dir', join(root, 'target/packaged')];
  runIn(
    root,
    'cargo',
    'package',
    '--package',
    'tumblehop',
    '--allow-dirty',
    '--no-verify',
    ...target,
  );
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const user = folderWith({
    'Cargo.toml': `[package]\nname = "user"\nedition = "2024"\n
      [dependencies]\ntumblehop = { path = "tumblehop-${version}" }\n`,
    'src/main.rs': `fn main() -> Result<(), tumblehop::Diagnostic> {
      tumblehop::window::Fixed::hop(2, 5)?.windows(7).for_each(|w| println!("{} {}", w.start, w.end));
      Ok(())
    }`,
  });
  runIn(user, 'tar', 'xzf', join(root, `target/packaged/package/tumblehop-${version}.crate`));
  assert.equal(runIn(user, 'cargo', 'run', '--quiet', ...target), '4 9\n6 11');
});
