// The deepest scripts fit the smallest stack, a browser worker's, whichever compiler made the frames.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/folders.mjs';
import { fragmentOf, Site } from '../support/playground.mjs';
import { DEEPEST, TOO_TALL } from './hostile.mjs';

/** Left alone, V8 changes from one to the other when it sees fit, and an overflow comes by chance. */
const COMPILERS = { baseline: '--liftoff-only', optimising: '--no-liftoff' };
/** A worker in Chromium has 500, and the rest is left to the caller. */
const KILOBYTES = 450;

const scripts = [...DEEPEST.map(([script]) => script), TOO_TALL];
const expected = [...DEEPEST.map(([, result]) => result), 'limit'];

/** An expression, given `tumblehop`. A trap gives its cause in place of `limit`. */
const OUTCOMES = `${JSON.stringify(scripts)}.map(script => {
  try {
    return tumblehop.query(script, { t: { n: 1 } }).rows[0].n;
  } catch (error) {
    return error.cause?.message ?? error.code;
  }
})`;

const inWorker = code =>
  new Promise((resolve, reject) => {
    const source = new Blob([`postMessage(eval(${JSON.stringify(code)}))`]);
    const worker = new globalThis.Worker(URL.createObjectURL(source));
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });

for (const [compiler, flag] of Object.entries(COMPILERS)) {
  test(`in ${KILOBYTES} kB, with Node's ${compiler} compiler`, () => {
    const input = `const tumblehop = require('tumblehop'); console.log(JSON.stringify(${OUTCOMES}))`;
    const flags = [flag, `--stack-size=${KILOBYTES}`];
    const printed = execFileSync(process.execPath, flags, { input, cwd: join(root, 'tests') });
    assert.deepEqual(JSON.parse(printed), expected);
  });

  test(`in a worker and in the playground, with Chromium's ${compiler} compiler`, async t => {
    const site = await Site.start(`--js-flags=${flag}`);
    t.after(() => site.browser.close());
    const visit = await site.visit();
    const library = readFileSync(join(root, 'dist/tumblehop.min.js'), 'utf8');
    assert.deepEqual(await visit.page.evaluate(inWorker, `${library};\n${OUTCOMES}`), expected);

    for (const [script, result] of DEEPEST) {
      await visit.go(fragmentOf(script, 'n\n1\n'));
      assert.deepEqual(await visit.table(), [`+ ${result}`]);
    }
    await visit.go(fragmentOf(TOO_TALL, 'n\n1\n'));
    assert.match((await visit.texts('.problems')).join(), /limit of 1,000/);
  });
}
