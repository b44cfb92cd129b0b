// @vitest-environment jsdom
// Under jsdom, bytes and Blobs are not Node's own, which breaks checks by `instanceof`.
import * as api from 'tumblehop';
import { expect, test } from 'vitest';
import { exercise } from './exercise.js';

test('it works beside a document', async () => {
  expect(document.body).toBeDefined();
  expect(await exercise(api)).toBe('3 7 23');
  const t = new TextEncoder().encode('ts\n2026-03-04\n');
  expect(api.query('SELECT * FROM t', { t }).rows).toEqual([{ ts: new Date('2026-03-04') }]);
});
