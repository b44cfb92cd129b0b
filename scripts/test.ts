// Runs the tests. Under tests/, a file's ending says which kind it has, as in `bundlers.slow.mjs`.
import { availableParallelism } from 'node:os';
import { setUpBrowser } from './browser.js';
import { sourceFiles } from './support/files.mjs';
import { installPackages } from './support/npm.mjs';
import { run, say } from './support/shell.mjs';
import { setUpToolchain } from './toolchain.js';

export function testRust(): void {
  setUpToolchain();
  say('Running the Rust tests');
  run('cargo', ['test', '--workspace', '--all-features', '--quiet'], { stdio: 'inherit' });
}

const KINDS = {
  test: 'package and browser tests',
  slow: 'slow tests',
  runtimes: 'tests in Next.js, Bun, Deno and workerd',
};

export function testJavaScript(kind: keyof typeof KINDS): void {
  const files = sourceFiles('tests').filter(file => file.endsWith(`.${kind}.mjs`));
  runTests(KINDS[kind], files);
}

export function runTests(what: string, files: string[], variables = {}): void {
  setUpToolchain();
  installPackages('tests');
  setUpBrowser();
  say(`Running the ${what}`);
  const env = { ...process.env, ...variables };
  // Node leaves one core idle by default, which on two halves the speed.
  const flags = ['--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism()}`];
  run(process.execPath, [...flags, ...files], { stdio: 'inherit', env });
}
