// The package's wasm stays small. A quick build does not pass, nor does one by a Rust before 1.96.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

const MOST_BYTES = 350_000;

test(`the wasm is at most ${MOST_BYTES} bytes, gzipped`, () => {
  const wasm = readFileSync(createRequire(import.meta.url).resolve('tumblehop/wasm'));
  const { length } = gzipSync(wasm, { level: 9 });
  assert.ok(length <= MOST_BYTES, `it has ${length} bytes`);
});
