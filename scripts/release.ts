// Gathers the tarball, the crates and the site in one folder, and tests those very files.
import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listCrates } from './cargo.js';
import { fromRoot, run, say } from './support/shell.mjs';
import type { Mode } from './support/step.js';
import { runTests } from './test.js';

const FOLDER = 'target/publish';

/** Through tests/support/folders.mjs, these take the files in the folder. */
const CHECKS = [
  'tests/package/tarball.test.mjs',
  'tests/package/publishing.slow.mjs',
  'tests/browser/manual.test.mjs',
  'tests/browser/stored.test.mjs',
  'tests/browser/workshop.test.mjs',
];

function packTarball(folder: string, mode: Mode): void {
  // Packing runs `prepare`, which must find the package up to date.
  const env = { ...process.env, TUMBLEHOP_QUICK: mode === 'quick' ? '1' : '' };
  run('npm', ['pack', '--silent', '--pack-destination', folder], { env });
}

/** Writes a `.crate` file for each crate that is to be published. */
export function packCrates(folder: string): void {
  const crates = listCrates('--no-deps').filter(({ publish }) => publish?.length !== 0);
  const which = crates.flatMap(({ name }) => ['--package', name]);
  const target = fromRoot('target/packaged');
  // A test builds them, as a user would.
  const options = ['--quiet', '--allow-dirty', '--no-verify', '--target-dir', target];
  run('cargo', ['package', ...which, ...options]);
  for (const file of crates.map(({ name, version }) => `${name}-${version}.crate`)) {
    cpSync(join(target, 'package', file), join(folder, file));
  }
}

export function release(mode: Mode): void {
  const folder = fromRoot(FOLDER);
  say(`Packing into ${FOLDER}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  packTarball(folder, mode);
  packCrates(folder);
  cpSync(fromRoot('www/dist'), join(folder, 'site'), { recursive: true });

  const size = mode === 'quick' ? [] : ['tests/package/size.slow.mjs'];
  runTests('checks of the release', [...CHECKS, ...size], { TUMBLEHOP_RELEASE: folder });
  say(`${FOLDER} holds ${readdirSync(folder).join(', ')}. Nothing has been published`);
  if (mode === 'quick') say('This build is not optimised. Do not publish it');
}
