// Links and saved files: each gives a document that can be shared again, or a message for the user.
import assert from 'node:assert/strict';
import { deflateSync } from 'node:zlib';
import { fromFile, fromFragment, type Shared, toFile, toFragment } from '../../../www/src/share.js';

export const WORDS = [
  ...'{ } [ ] , : " \\ null true 0 -0 -1 1.5 1e999 2 1. \\ud800 \\u0000 \ufeff 😀'.split(' '),
  ...'tumblehop script compare inputs name text step __proto__'.split(' ').map(key => `"${key}":`),
  '"compare":"",',
];

export async function check(input: string): Promise<void> {
  const packed = deflateSync(input).toString('base64url');
  const at = input.length % packed.length;
  const damaged = packed.slice(0, at) + input.slice(-1) + packed.slice(at + 1);
  const fragments = [input, `1.${packed}`, `1.${damaged}`];
  for (const read of [() => fromFile(input), ...fragments.map(it => () => fromFragment(it))]) {
    let shared: Shared;
    try {
      shared = await read();
    } catch (error) {
      assert.match((error as Error).message, /^This (link|file) /);
      continue;
    }
    const { script, compare = '', inputs } = shared.document;
    const texts = [script, compare, ...inputs.flatMap(({ name, text }) => [name, text])];
    assert(texts.every(text => typeof text === 'string'));
    assert(shared.step === undefined || (shared.step >= 0 && Number.isSafeInteger(shared.step)));
    // JSON can read -0 but not write it, so what is compared is text.
    assert.equal(toFile(fromFile(toFile(shared))), toFile(shared));
    assert.equal(toFile(await fromFragment((await toFragment(shared))!)), toFile(shared));
  }
}
