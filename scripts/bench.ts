// Runs the benchmarks, whose peers are installed only now.
import { setUpBrowser } from './browser.js';
import { installPackages } from './support/npm.mjs';
import { run } from './support/shell.mjs';

export function bench(parts: string[]): void {
  installPackages('tests');
  installPackages('tests/bench');
  setUpBrowser();
  run(process.execPath, ['tests/bench/run.mjs', ...parts], { stdio: 'inherit' });
}
