// Runs the tests. Under tests/, `*.test.mjs` are the everyday ones and `*.slow.mjs` the rest.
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

export function testJavaScript(kind: 'test' | 'slow'): void {
  setUpToolchain();
  installPackages('tests');
  setUpBrowser();
  say(`Running the ${kind === 'slow' ? 'slow' : 'package and browser'} tests`);
  const files = sourceFiles('tests').filter(file => file.endsWith(`.${kind}.mjs`));
  run(process.execPath, ['--test', '--test-reporter=spec', ...files], { stdio: 'inherit' });
}
