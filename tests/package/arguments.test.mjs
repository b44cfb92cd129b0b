// A wrong argument from plain JavaScript gets an error that names it, and changes nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { columns, open, query, queryAsync, TumblehopError } from 'tumblehop';
import { failure } from '../support/expect.mjs';

const SCRIPT = 'CREATE TABLE t (n INT, ts TIMESTAMP); SELECT n FROM t';
const withOptions = options => () => query(SCRIPT, {}, options);
const cause = new Error('not now');
const throwing = name =>
  Object.defineProperty({}, name, {
    enumerable: true,
    get() {
      throw cause;
    },
  });

const WRONG_CALLS = {
  'no script': [() => query(undefined), /script.*undefined/],
  'an unknown option': [
    withOptions({ timestamp: 'iso' }),
    /timestamp\b/,
    /Did you mean timestamps/,
  ],
  "another function's option": [withOptions({ clock: 'wall' }), /clock/],
  'an unknown limit': [withOptions({ limits: { rows: 1 } }), /rows/],
  'a limit of zero': [withOptions({ limits: { resultRows: 0 } }), /limits\.resultRows/],
  'an unknown form': [withOptions({ timestamps: 'unix' }), /'epochMs'.*"unix"/],
  'a symbol as a parameter': [withOptions({ params: { p: Symbol() } }), /params\.p.*symbol/],
  'an Invalid Date as a parameter': [withOptions({ params: { p: new Date(NaN) } }), /Invalid Date/],
  'a number as a file': [withOptions({ files: { 'a.xml': 5 } }), /a\.xml/],
  'an option that throws': [withOptions(throwing('output')), /options\.output.*not now/],
  'rows without a name': [() => query(SCRIPT, [{ n: 1 }]), /inputs/],
  'a promise of rows': [() => query(SCRIPT, { t: Promise.resolve([]) }), /Await/],
  'a Blob': [() => query(SCRIPT, { t: new Blob([]) }), /queryAsync/],
  'unequal columns': [() => columns({ a: [1, 2], b: [1] }), /a has 2.*b has 1/],
  'a column that is no array': [() => columns({ a: 'ab' }), /column a/],
  'a length in months': [() => open(SCRIPT, {}, { retain: '1 month' }), /retain/],
  'a length that is none': [() => open(SCRIPT, {}, { idle: 'soon' }), /idle.*"soon"/],
  'a listener that is none': [() => open(SCRIPT).subscribe({}), /listener/],
  'a time that is none': [
    () => open(SCRIPT, {}, { clock: 'manual' }).advanceClock(new Date(NaN)),
    /Invalid Date/,
  ],
};

for (const [name, [call, ...patterns]] of Object.entries(WRONG_CALLS)) {
  test(name, () => assert.throws(call, failure('argument', ...patterns)));
}

test('queryAsync rejects rather than throws', async () => {
  await assert.rejects(queryAsync(SCRIPT, {}, { signal: true }), failure('argument', /signal/));
});

test('a column that the result lacks', () => {
  assert.throws(() => query(SCRIPT).column('m'), failure('unknown-column', /"m"/, /has n/));
});

const WRONG_ROWS = {
  'an Invalid Date': [{ ts: new Date(NaN) }, /Invalid Date/],
  'a symbol': [{ n: Symbol() }, /symbol/],
  'a function': [{ n() {} }, /function/],
  'a getter that throws': [throwing('n'), /\bn\b.*not now/],
  'a row that is null': [null, /null/],
  'a row that is an array': [[1], /array/],
  'a word for a number': [{ n: 'five' }, /five/],
};

for (const [name, [row, pattern]] of Object.entries(WRONG_ROWS)) {
  // After so many good rows, the bad one is in a later batch.
  const rows = [...Array(5000).fill({ n: 2, ts: 0 }), row];

  test(`${name} leaves a pipeline as it was`, () => {
    const live = open(SCRIPT, { t: { n: 1 } });
    const before = live.read();
    assert.throws(() => live.insert('t', rows), failure('data', pattern, /5,?001/));
    assert.equal(live.read(), before);
    live.insert('t', { n: 3 });
    assert.deepEqual(live.read().column('n'), [1, 3]);
  });

  test(`${name} can be rejected`, () => {
    const { length, rejected } = query(SCRIPT, { t: rows }, { onBadRow: 'reject' });
    assert.deepEqual(
      [length, rejected.map(({ index, reason }) => [index, reason])],
      [5000, [[5000, 'data']]],
    );
    assert.match(rejected[0].message, pattern);
  });
}

test("what the caller's code threw is the error's cause", () => {
  const generator = {
    [Symbol.iterator]() {
      throw cause;
    },
  };
  for (const t of [throwing('n'), generator]) assert.throws(() => query(SCRIPT, { t }), { cause });
});

test('a call of nothing but bad rows can be rejected too', () => {
  const live = open(SCRIPT, {}, { onBadRow: 'reject' });
  const { changes, rejected } = live.insert('t', [null, 5]);
  assert.deepEqual([changes, rejected.map(({ index }) => index)], [[], [0, 1]]);
  assert.equal(live.insert('t', { n: 1, ts: 0 }).changes.length, 1);
});

test('data that is no data leaves a pipeline open', () => {
  const live = open(SCRIPT);
  for (const data of [undefined, null, 5, Symbol()]) {
    assert.throws(() => live.insert('t', data), failure('argument', /data for t/));
  }
  assert.throws(() => live.insert({ n: 1 }), failure('argument', /input's name/));
  assert.throws(() => live.insert('tt', { n: 1 }), failure('unknown-table', /tt/));
  assert.throws(
    () =>
      live.insert('t', {
        get n() {
          return live.read();
        },
      }),
    /while it was reading/,
  );
  assert.equal(live.insert('t', { n: 1 }).changes.length, 1);
});

test('a subclass of TumblehopError has only its own instances', () => {
  class Own extends TumblehopError {}
  const diagnostic = { severity: 'error', code: 'data', message: 'Bad.', hint: 'Mend it.' };
  const [plain, own] = [new TumblehopError(diagnostic), new Own(diagnostic, { cause: 1 })];
  assert.deepEqual([own instanceof Own, own instanceof TumblehopError], [true, true]);
  assert.equal(plain instanceof Own, false);
  assert.deepEqual(
    [own.message, own.cause, 'cause' in plain],
    ['Bad.\n  hint: Mend it.', 1, false],
  );
});
