// Installs one folder's npm packages.
import { writeFileSync } from 'node:fs';
import { fingerprint, holds } from './files.mjs';
import { fromRoot, run, say } from './shell.mjs';

/**
 * Does nothing if they were installed from the same lock file.
 * @param {string} folder
 */
export function installPackages(folder) {
  const stamp = fromRoot(folder, 'node_modules', '.installed');
  const wanted = fingerprint([`${folder}/package-lock.json`]);
  if (holds(stamp, wanted)) return;
  say(`Installing the npm packages of ${folder === '.' ? 'the build scripts' : `${folder}/`}`);
  // The flags undo what an outer `npm install --global` or `npm pack --dry-run` hands down.
  // No package here needs an install script, and the root's `prepare` would start all this again.
  const flags = ['--include=dev', '--no-global', '--no-dry-run', '--ignore-scripts'];
  const quiet = ['--no-audit', '--no-fund'];
  run('npm', ['ci', '--prefix', fromRoot(folder), ...flags, ...quiet], { cwd: fromRoot(folder) });
  writeFileSync(stamp, wanted);
}
