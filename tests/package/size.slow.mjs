// What an app ships stays small. A quick build does not pass.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { root } from '../support/folders.mjs';

const MOST_BYTES = 550_000;
const { buildSync } = createRequire(join(root, 'package.json'))('esbuild');

test(`an app that runs SQL ships at most ${MOST_BYTES} bytes of it, minified and gzipped`, () => {
  const stdin = {
    contents: "export { query, queryAsync, open } from 'tumblehop';",
    resolveDir: root,
  };
  const [bundle] = buildSync({
    stdin,
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  }).outputFiles;
  const { length } = gzipSync(bundle.contents, { level: 9 });
  assert.ok(length <= MOST_BYTES, `it has ${length} bytes`);
});
