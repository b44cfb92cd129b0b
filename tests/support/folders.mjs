// Throwaway folders outside the checkout, and the packed tarball installed in one.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { commandLine } from '../../scripts/support/shell.mjs';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Set by `npm run release`: its folder, whose files are then tested in place of today's build. */
export const release = process.env.TUMBLEHOP_RELEASE;
export const DIST = release ? join(release, 'site') : join(root, 'www/dist');

export const filesEndingIn = (folder, ending) =>
  readdirSync(folder)
    .filter(name => name.endsWith(ending))
    .map(name => join(folder, name));

// Each folder has a listener of its own.
process.setMaxListeners(0);

/** A new folder that holds `files`, and is removed when the process ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tumblehop-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs a program as a user would, without what `npm test` put in the environment. */
export function runIn(cwd, program, ...given) {
  const isInherited = ([name]) => !/^(npm_config_local_prefix|NODE_TEST_CONTEXT)$/.test(name);
  const env = Object.fromEntries(Object.entries(process.env).filter(isInherited));
  const { file, args, shell } = commandLine(program, given);
  return execFileSync(file, args, { cwd, env, shell, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** The path of a tarball of the package as it is built now. */
export function packTarball() {
  if (release) return filesEndingIn(release, '.tgz')[0];
  // Packing in the checkout would run `prepare`, which may rebuild under other tests' feet.
  const { scripts, ...manifest } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const unprepared = { ...manifest, scripts: { ...scripts, prepare: undefined } };
  const folder = folderWith({ 'package.json': JSON.stringify(unprepared) });
  for (const name of [...manifest.files, 'README.md'])
    cpSync(join(root, name), join(folder, name), { recursive: true });
  return join(folder, runIn(folder, 'npm', 'pack', '--silent'));
}

/** A new project that holds `files` and has installed `source`, by default the tarball. */
export function projectWith(files = {}, source = packTarball()) {
  const folder = folderWith({ 'package.json': '{ "private": true }', ...files });
  runIn(folder, 'npm', 'install', '--no-audit', '--no-fund', source);
  return folder;
}

/** A copy of one of the checkout's projects, with its locked packages and the tarball installed. */
export function copyWithTarball(project) {
  const folder = folderWith();
  const filter = path => !/[\\/](node_modules|dist)$/.test(path);
  cpSync(join(root, project), folder, { recursive: true, filter });
  runIn(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', packTarball());
  return folder;
}
