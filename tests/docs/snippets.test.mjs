// The TypeScript in the README and the docs is type-checked and run.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/folders.mjs';
import {
  checkTypes,
  namedSnippetsIn,
  runSnippet,
  snippetsIn,
  statesOutcome,
} from '../support/snippets.mjs';

const PAGES = ['getting-started', 'api', 'recipes', 'watermarks', 'flink'];

for (const path of ['README', ...PAGES.map(page => `docs/${page}`)]) {
  const page = basename(path);
  const markdown = readFileSync(join(root, `${path}.md`), 'utf8');
  const snippets = snippetsIn(markdown).map((code, at) => [`${page}-${at + 1}.tsx`, code]);
  for (const [name, code] of snippets) {
    test(`${name} does what it says`, () => {
      assert.ok(statesOutcome(code), 'The snippet needs a line `expression; // value`.');
      return runSnippet(code);
    });
  }
  // Those with a name need a browser, so the tests of bundlers run them.
  const all = { ...Object.fromEntries(snippets), ...namedSnippetsIn(markdown) };
  test(`${page}.md type-checks`, () => checkTypes(all));
}

test('a snippet that misstates an outcome, or states none, fails', async () => {
  await runSnippet('const n = 1;\nn + 1; // 2');
  await assert.rejects(runSnippet('const n = 1;\nn + 1; // 3'), assert.AssertionError);
  assert.equal(statesOutcome('const n = 1; // a comment'), false);
});
