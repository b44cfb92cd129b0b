// The formatters, linters and type checker.
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { checkWithoutStd } from './no-std.js';
import { sourceFiles } from './support/files.mjs';
import { installPackages } from './support/npm.mjs';
import { Failure, fromRoot, run, say } from './support/shell.mjs';
import { setUpActionlint, setUpToolchain } from './toolchain.js';

const filesNamed = (name: string) => sourceFiles('.').filter(file => basename(file) === name);

function runLinter(program: string, ...args: string[]): void {
  installPackages('scripts/lint');
  run(process.execPath, [fromRoot('scripts/lint/node_modules', program), ...args]);
}

const prettier = (action: string) =>
  runLinter('prettier/bin/prettier.cjs', action, '--log-level=warn', '.');

function checkTypes(): void {
  // An example's test checks its types, against the tarball.
  for (const project of filesNamed('tsconfig.json').filter(file => !file.startsWith('examples/'))) {
    const folder = dirname(project);
    if (sourceFiles(`${folder}/package-lock.json`).length) installPackages(folder);
    runLinter('typescript/bin/tsc', '--noEmit', '--project', project);
  }
}

/** A lock file that names a registry's host installs only where that host is reached. */
function checkLockFiles(): void {
  const namesHost = (file: string) =>
    /"resolved": "http/.test(readFileSync(fromRoot(file), 'utf8'));
  const faulty = filesNamed('package-lock.json').filter(namesHost);
  if (!faulty.length) return;
  throw new Failure(
    `A registry's host is named in ${faulty.join(', ')}.\n` +
      'Run `npm install --omit-lockfile-registry-resolved` there.',
  );
}

function checkWorkflows(): void {
  if (setUpActionlint()) run('actionlint', sourceFiles('.github/workflows'));
  else say('Skipped: the workflows are not checked. Install actionlint or micromamba');
}

const CLIPPY = ['clippy', '--quiet', '--workspace', '--all-targets', '--all-features'];

/** The fuzz targets are a workspace of their own. */
const FUZZ = ['--manifest-path', 'tests/fuzz/Cargo.toml'];
const FUZZ_CLIPPY = ['clippy', '--quiet', ...FUZZ, '--no-default-features', '--target-dir=target'];

const CHECKS: Record<string, () => void> = {
  rustfmt: () => run('cargo', ['fmt', '--all', '--check']),
  Clippy: () => run('cargo', [...CLIPPY, '--', '-D', 'warnings']),
  'rustfmt on the fuzz targets': () => run('cargo', ['fmt', ...FUZZ, '--check']),
  'Clippy on the fuzz targets': () => run('cargo', [...FUZZ_CLIPPY, '--', '-D', 'warnings']),
  'a build of core without std': checkWithoutStd,
  Prettier: () => prettier('--check'),
  ESLint: () => runLinter('eslint/bin/eslint.js', '--max-warnings=0', '.'),
  TypeScript: checkTypes,
  actionlint: checkWorkflows,
  'the check of lock files': checkLockFiles,
};

/** Runs every check, so that one run shows every fault. */
export function lint(): void {
  setUpToolchain();
  const failed = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    say(`Running ${name}`);
    try {
      check();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      console.error(error.message);
      failed.push(name);
    }
  }
  if (failed.length) throw new Failure(`These failed: ${failed.join(', ')}.`);
}

export function format(): void {
  setUpToolchain();
  say('Formatting with rustfmt and Prettier');
  run('cargo', ['fmt', '--all']);
  run('cargo', ['fmt', ...FUZZ]);
  prettier('--write');
}
