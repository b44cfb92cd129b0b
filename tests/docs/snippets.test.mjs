// The TypeScript in the README and the docs is type-checked and run.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/folders.mjs';
import { checkTypes, namedSnippetsIn, runSnippet, snippetsIn } from '../support/snippets.mjs';

for (const path of ['README', 'docs/getting-started', 'docs/api', 'docs/recipes', 'docs/flink']) {
  const page = basename(path);
  const markdown = readFileSync(join(root, `${path}.md`), 'utf8');
  const snippets = snippetsIn(markdown).map((code, at) => [`${page}-${at + 1}.tsx`, code]);
  for (const [name, code] of snippets) test(`${name} does what it says`, () => runSnippet(code));
  // Those with a name need a browser, so the tests of bundlers run them.
  const all = { ...Object.fromEntries(snippets), ...namedSnippetsIn(markdown) };
  test(`${page}.md type-checks`, () => checkTypes(all));
}
