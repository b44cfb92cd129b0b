// Bytes to text: the encodings that need no option, and `text(source, { encoding })`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, open, query, queryAsync, text } from 'tumblehop';
import { failure } from '../support/expect.mjs';

const ALL = 'SELECT c FROM t';
const bytes = latin1 => Buffer.from(latin1, 'latin1');
const utf16 = content => Buffer.from(content, 'utf16le');
const LODZ = bytes('c\n\xa3\xf3d\x9f\n');

/** The same buffer for every chunk, as a reader of files may give. */
async function* cut(all, size) {
  const buffer = new Uint8Array(size);
  for (let start = 0; start < all.length; start += size) {
    yield buffer.subarray(0, all.copy(buffer, 0, start, start + size));
  }
}

/** The bytes, any encoding to name, their one value, and whether a warning is expected. */
const FILES = {
  'UTF-8': [Buffer.from('c\nZürich 😀'), undefined, 'Zürich 😀'],
  'UTF-8 with a mark': [Buffer.from('\ufeffc\né'), undefined, 'é'],
  'UTF-8 that has lost a character before': [
    Buffer.from('c\nZ\ufffdrich é'),
    undefined,
    'Z\ufffdrich é',
  ],
  'UTF-16': [utf16('c\r\nZürich 😀'), undefined, 'Zürich 😀'],
  'UTF-16 with a mark': [utf16('\ufeffc\né'), undefined, 'é'],
  'big-endian UTF-16': [utf16('c\né😀').swap16(), undefined, 'é😀'],
  'big-endian UTF-16 with a mark': [utf16('\ufeffc\né').swap16(), undefined, 'é'],
  'Windows-1252': [bytes('c\n\x805 Caf\xe9\x92'), undefined, '€5 Café’', true],
  'Windows-1252 that ends as UTF-8 could begin': [bytes('c\nCaf\xe9'), undefined, 'Café', true],
  'Windows-1252 by name': [bytes('c\n\x80'), 'latin1', '€'],
  'Windows-1250': [LODZ, 'windows-1250', 'Łódź'],
  'Shift JIS': [bytes('c\n\x93\x8c\x8b\x9e'), 'shift_jis', '東京'],
};

for (const [name, [content, encoding, value, warns = false]] of Object.entries(FILES)) {
  test(`${name} reads alike in any form and in any chunks`, async () => {
    const marked = source => (encoding ? text(source, { encoding }) : source);
    const sources = [
      new Blob([content]),
      new Response(content),
      ...[1, 2, 3, 7].map(size => cut(content, size)),
    ];
    const adapted = `CREATE TABLE t (c VARCHAR);
      ATTACH INPUT ADAPTER a TYPE dsv_in TO t PROPERTIES file='t.csv', hasHeader=true; ${ALL}`;
    const step = open(ALL, { t: [] }).insert('t', marked(content));
    for (const { rows, warnings } of [
      query(ALL, { t: marked(content) }),
      query(adapted, {}, { files: { 't.csv': marked(content) } }),
      {
        rows: step.changes.map(({ row }) => row),
        warnings: step.warnings.filter(({ code }) => code === 'data'),
      },
      ...(await Promise.all(sources.map(source => queryAsync(ALL, { t: marked(source) })))),
    ]) {
      assert.deepEqual(rows, [{ c: value }]);
      assert.deepEqual(
        warnings.map(({ hint }) => /encoding/.test(hint)),
        warns ? [true] : [],
      );
    }
  });
}

test('the first byte outside ASCII may come after megabytes', () => {
  const table = query('SELECT MAX(c) AS c FROM t', {
    t: bytes(`c\n${'abc\n'.repeat(600_000)}\xe9\n`),
  });
  assert.deepEqual([table.rows, table.warnings.length], [[{ c: 'é' }], 1]);
});

test('a long string is never cut inside a character', () => {
  const c = '😀'.repeat(600_000);
  assert.equal(query(ALL, { t: `c\na${c}` }).rows[0].c, `a${c}`);
});

test('bytes that are not what they are taken for are an error', () => {
  for (const [t, pattern] of [
    [bytes('c\nCaf\xc3\xa9\nCaf\xe9\n'), /not UTF-8.\n +at t:3:4/],
    [text(LODZ, { encoding: 'utf-8' }), /not UTF-8/],
    [utf16('c\n\ud800a'), /not utf-16le/],
    [utf16('c\nab').subarray(0, -1), /not utf-16le/],
    [bytes('PK\x03\x04\x14\0\0'), /Excel/],
    [bytes('\x1f\x8b\x08\0\0'), /gzip/],
    [bytes('\xff\xfe\0\0c\0\0\0'), /UTF-32/],
  ]) {
    assert.throws(() => query(ALL, { t }), failure('data', pattern));
  }
});

test('a file that no adapter reads is not decoded', () => {
  assert.deepEqual(check('SELECT 1', {}, { files: { 'a.xlsx': bytes('PK\x03\x04\0') } }), []);
});

test('text checks its arguments', () => {
  assert.throws(
    () => text(LODZ, { encoding: 'polish' }),
    failure('argument', /"polish"/, /windows-1250/),
  );
  assert.throws(
    () => text(LODZ, { encodng: 'utf-8' }),
    failure('argument', /Did you mean encoding/),
  );
  assert.throws(() => text([{ c: 1 }]), failure('argument', /an array/));
  assert.throws(() => query(ALL, { t: text(new Blob([LODZ])) }), failure('argument', /queryAsync/));
  assert.deepEqual(query(ALL, { t: text('c\nŁ', { encoding: 'shift_jis' }) }).rows, [{ c: 'Ł' }]);
});
