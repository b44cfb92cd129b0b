// The tasks behind the npm scripts. Each takes --quick, as in `npm start -- --quick`.
import { parseArgs } from 'node:util';
import { format, lint } from './lint.js';
import { serveSite } from './serve.js';
import { buildSite } from './site.js';
import { Failure } from './support/shell.mjs';
import { testJavaScript, testRust } from './test.js';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});
const mode = values.quick ? 'quick' : 'release';

const site = () => buildSite(mode);

const TASKS: Record<string, (() => void | Promise<void>)[]> = {
  site: [site],
  build: [site],
  start: [site, serveSite],
  test: [site, testRust, () => testJavaScript('test')],
  'test-full': [site, () => testJavaScript('slow')],
  // The type checker reads the glue that the builds generate.
  lint: [site, lint],
  format: [format],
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
