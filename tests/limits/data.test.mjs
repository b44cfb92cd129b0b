// Data that is deep, wide or endless, or made to be slow.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { query, queryAsync } from 'tumblehop';
import { failure } from '../support/expect.mjs';
import { cappedAt, pastLimit, refused, valueOf } from './capped.mjs';
import { list, range } from './hostile.mjs';

const test = cappedAt({ seconds: 120, megabytes: 512 });
const COUNT = 'SELECT COUNT(*) FROM t';
const nested = depth => `{"a":${'['.repeat(depth)}${']'.repeat(depth)}}`;
const wideCSV = width => `${list(width, at => `c${at}`, ',')}\n${list(width, at => at, ',')}\n`;

const REFUSED = {
  'JSON that nests a million deep': [/200 levels/, () => nested(1e6)],
  'a million open brackets': [/200 levels/, () => '['.repeat(1e6)],
  'a CSV of 100,000 columns': [/10,000 fields/, () => wideCSV(100_000)],
  'a new JSON key on every line': [/10,000 fields/, () => list(20_000, at => `{"k${at}":1}`, '\n')],
  'XML with 100,000 attributes': [
    /10,000 fields/,
    () => `<r ${list(1e5, at => `a${at}="1"`, ' ')}/>`,
  ],
  'an object of 100,000 properties': [
    /10000 different properties/,
    () => Object.fromEntries(range(100_000, at => [`c${at}`, at])),
  ],
  'one giant field of text': [/32 MB/, () => `a\n${'x'.repeat(40e6)}\n`],
  'arrays that double sixty times': [
    /Row 1 .* 32 MB/,
    () => [{ a: range(60, at => at).reduce(inner => [inner, inner], 'leaf') }],
  ],
  'one giant property': [/Row 2 .* 32 MB/, () => [{ a: '' }, { a: 'x'.repeat(400e6) }]],
};

for (const [name, [pattern, make]] of Object.entries(REFUSED)) {
  test(name, () => refused(() => query(COUNT, { t: make() }), pattern));
}

test('just under the limits, data is read', () => {
  assert.equal(valueOf(COUNT, { t: nested(199) }), 1);
  assert.equal(
    valueOf('SELECT OCTET_LENGTH(a) FROM t', { t: `a,b\n${'x'.repeat(30e6)},1\n` }),
    30e6,
  );
});

test('an input with too many columns is read once it is declared, as the hint says', () => {
  const t = wideCSV(9000);
  refused(() => query('SELECT c7 FROM t', { t }), /4,096/, /CREATE TABLE/);
  assert.equal(valueOf('CREATE TABLE t (c7 INT); SELECT c7 FROM t', { t }), 7);
});

test('long strings that differ only near their end, and are too many to cross at once', () => {
  const t = range(3000, n => ({ n, text: `${'x'.repeat(17_000)}${1000 + (n % 2500)}end` }));
  const script = 'SELECT COUNT(DISTINCT text) AS texts, SUM(n) AS total FROM t';
  assert.deepEqual(query(script, { t }).rows, [{ texts: 2500, total: (3000 * 2999) / 2 }]);
});

test('an object that nests too deep for JSON is a bad row', () => {
  const a = range(100_000).reduce(inner => [inner], []);
  assert.throws(() => query('SELECT a FROM t', { t: { a } }), failure('data'));
});

test('a quote that never closes, in a stream that never ends', async () => {
  async function* t() {
    for (yield 'a\n"'; ;) yield 'x'.repeat(2000);
  }
  await assert.rejects(queryAsync(COUNT, { t: t() }), pastLimit(/32 MB/));
});

test('an endless stream of rows is read as it comes, until its result is too long', async () => {
  async function* t() {
    for (;;) yield range(1000, n => ({ n }));
  }
  const run = queryAsync('SELECT n FROM t', { t: t() }, { limits: { resultRows: 100_000 } });
  await assert.rejects(run, pastLimit(/resultRows/));
});

test('the entities of a DTD are neither expanded nor fetched', async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests)));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  const doubled = list(60, at => `<!ENTITY e${at + 1} "&e${at};&e${at};">`, '');
  for (const doctype of [
    `<!DOCTYPE r [<!ENTITY e0 "x">${doubled}]>`,
    `<!DOCTYPE r [<!ENTITY e60 SYSTEM "${url}">]>`,
    `<!DOCTYPE r SYSTEM "${url}">`,
  ]) {
    const t = `<?xml version="1.0"?>${doctype}<r><row a="&e60;"/></r>`;
    await assert.rejects(queryAsync(COUNT, { t }), failure('data', /DOCTYPE|reference/));
  }
  assert.equal(await (await fetch(url)).text(), '1');
});
