// The tasks behind the npm scripts. Each takes --quick, as in `npm start -- --quick`.
// TUMBLEHOP_QUICK=1 does the same where no argument can be passed, as in an install from git.
import { parseArgs } from 'node:util';
import { testOnFlink } from './flink.js';
import { bench } from './bench.js';
import { setUpFirefox, setUpWebKit } from './browser.js';
import { fuzz } from './fuzz.js';
import { format, lint } from './lint.js';
import { mutants } from './mutants.js';
import { buildPackage } from './package.js';
import { release } from './release.js';
import { serveSite } from './serve.js';
import { benchPlayground, buildSite } from './site.js';
import { testOnSpark } from './spark.js';
import { Failure } from './support/shell.mjs';
import { testJavaScript, testRust } from './test.js';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' }, only: { type: 'string' }, seconds: { type: 'string' } },
  allowPositionals: true,
});
const mode = values.quick || process.env.TUMBLEHOP_QUICK ? 'quick' : 'release';

const npmPackage = () => buildPackage(mode);
const site = () => buildSite(mode);

const TASKS: Record<string, (() => void | Promise<void>)[]> = {
  package: [npmPackage],
  site: [site],
  build: [npmPackage, site],
  start: [site, serveSite],
  test: [npmPackage, site, testRust, () => testJavaScript('test')],
  'test-full': [npmPackage, site, setUpFirefox, setUpWebKit, () => testJavaScript('slow')],
  'test-flink': [npmPackage, () => testOnFlink(values.only)],
  'test-spark': [npmPackage, testOnSpark],
  'bench-playground': [site, benchPlayground],
  'test-runtimes': [npmPackage, () => testJavaScript('runtimes')],
  // The type checker reads the glue that the builds generate.
  lint: [npmPackage, site, lint],
  format: [format],
  release: [npmPackage, site, () => release(mode)],
  fuzz: [() => fuzz(positionals.slice(1), Number(values.seconds ?? 600))],
  mutants: [() => mutants(values.only)],
  bench: [npmPackage, () => bench(positionals.slice(1))],
};

try {
  const steps = TASKS[positionals[0] ?? ''];
  if (!steps) throw new Failure(`Name one of these tasks: ${Object.keys(TASKS).join(', ')}.`);
  for (const step of steps) await step();
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}
