// The check of dependencies' licences, which every build of the package and the site makes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folderWith } from '../support/folders.mjs';
import { fromScripts } from '../support/source.mjs';

const { bundledInto } = await fromScripts('licences/dependencies.ts');
const { noticesOf } = await fromScripts('licences/notices.ts');

/** The notices of a bundle that holds one package. */
function noticesFor(license, files = { LICENSE: 'Copyright of the thing' }) {
  const folder = 'node_modules/outer/node_modules/@scope/thing';
  const manifest = JSON.stringify({ name: '@scope/thing', version: '1.2.3', license });
  const all = Object.entries({ 'package.json': manifest, ...files });
  const base = folderWith(
    Object.fromEntries(all.map(([name, text]) => [`${folder}/${name}`, text])),
  );
  const inputs = { 'own.js': {}, [`${folder}/lib/index.js`]: {} };
  return noticesOf(bundledInto([{ outputs: { 'bundle.js': { inputs } } }], base));
}

test('a licence that is allowed, or can be chosen, passes with its text', () => {
  for (const licence of ['MIT', 'GPL-3.0-only OR MIT', '(MIT OR MPL-2.0) AND Zlib']) {
    assert.match(
      noticesFor(licence),
      /For @scope\/thing 1.2.3:\s+~+text\nCopyright of the thing\n/,
    );
  }
});

test('any other licence, or none, is refused by name', () => {
  for (const licence of ['GPL-3.0-only', 'MIT AND MPL-2.0', 'SEE LICENSE IN a.txt', undefined]) {
    assert.throws(() => noticesFor(licence), /not on the list.*\n {2}@scope\/thing 1.2.3: /);
  }
});

test("only the Apache licence's text may be missing", () => {
  assert.match(noticesFor('MIT OR Apache-2.0', {}), /thing 1.2.3:\s+~+text\s+Apache License/);
  assert.throws(() => noticesFor('MIT', {}), /has no licence file/);
});
