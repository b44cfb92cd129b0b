// The package's wasm stays small. A quick build is not optimised, and does not pass.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

/** The size reached, plus 2%. docs/performance.md says why it is not the 350 kB aimed at. */
const MOST_BYTES = 432_000;

test(`the wasm is at most ${MOST_BYTES} bytes, gzipped`, () => {
  const wasm = readFileSync(createRequire(import.meta.url).resolve('tumblehop/wasm'));
  const { length } = gzipSync(wasm, { level: 9 });
  assert.ok(length <= MOST_BYTES, `it has ${length} bytes`);
});
