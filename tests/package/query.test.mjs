// `query`, `check` and `Table`: values on their way in and out.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { check, columns, query } from 'tumblehop';
import { at, failure, seeded } from '../support/expect.mjs';

const all = (t, options) => query('SELECT * FROM t', { t }, options);

test('each JavaScript value comes back as it went in', () => {
  const row = { n: 1.5, text: 'Café 🎉', yes: true, when: at('10:00:00.123'), big: 2n ** 62n };
  const nulls = { n: null, text: null, yes: null, when: null, big: null };
  const table = all([row, nulls, { n: undefined }, { ...row, n: 0, text: '', big: -(2n ** 63n) }]);
  assert.deepEqual(table.rows, [row, nulls, nulls, { ...row, n: 0, text: '', big: -(2n ** 63n) }]);
  const types = table.columns.map(column => column.type);
  assert.deepEqual(types, ['DOUBLE', 'VARCHAR', 'BOOLEAN', 'TIMESTAMP', 'BIGINT']);
  assert.deepEqual([...table], table.rows);
  assert.deepEqual(table.column('yes'), [true, null, null, true]);
});

test('an integer is a bigint only past 2^53', () => {
  const limit = 2n ** 53n;
  const table = all([limit, limit + 1n, -limit, -limit - 1n, 7n].map(n => ({ n })));
  assert.deepEqual(table.column('n'), [2 ** 53, limit + 1n, -(2 ** 53), -limit - 1n, 7]);
});

test('a DECIMAL is a number, and exact in CSV', () => {
  const t = 'd\n0.10\n-12345678901234567890.25\n';
  const table = query('CREATE TABLE t (d DECIMAL(30, 2)); SELECT * FROM t', { t });
  assert.deepEqual(table.column('d'), [0.1, Number('-12345678901234567890.25')]);
  assert.equal(table.toCSV(), t);
});

test('a DATE is text, and an INTERVAL is milliseconds', () => {
  const { rows } = query(`SELECT DATE '2026-03-04' AS day, INTERVAL '1.5' SECOND AS gap`);
  assert.deepEqual(rows, [{ day: '2026-03-04', gap: 1500 }]);
});

test('the three forms of timestamps, to the ends of time', () => {
  const iso = [
    '2026-03-04T10:00:00.123456Z',
    '1969-12-31T23:59:59.999999Z',
    '0001-01-01T00:00:00.000Z',
    '9999-12-31T23:59:59.999999Z',
  ];
  const read = timestamps => all(`ts\n${iso.join('\n')}`, { timestamps }).column('ts');
  const ms = iso.map(text => Date.parse(`${text.slice(0, 23)}Z`));
  assert.deepEqual(read('iso'), iso);
  assert.deepEqual(read('epochMs'), ms);
  assert.deepEqual(
    read('date'),
    ms.map(time => new Date(time)),
  );
});

test('__proto__ and constructor are only columns', () => {
  const rows = JSON.parse('[{ "__proto__": "a", "constructor": 1 }]');
  assert.deepEqual(all(rows).rows, rows);
  assert.equal(JSON.stringify(all(rows)), JSON.stringify(rows));
});

test('rows may be generators, instances of classes, Maps, or from another realm', () => {
  class Sale {
    #total = 3;
    get total() {
      return this.#total;
    }
  }
  function* sales() {
    yield new Sale();
    yield new Map([['total', 4]]);
    yield Object.assign(Object.create(null), { total: 5 });
  }
  assert.deepEqual(all(sales()).column('total'), [3, 4, 5]);
  assert.deepEqual(all(runInNewContext('[{ ts: new Date(5) }]')).rows, [{ ts: new Date(5) }]);
  assert.deepEqual(all(runInNewContext('Uint8Array.of(110, 10, 55).buffer')).rows, [{ n: 7 }]);
  assert.deepEqual(all(all({ n: 1 })).rows, [{ n: 1 }]);
});

test('a nested value is its JSON', () => {
  const row = { tags: new Set(['a']), place: { id: 1n }, link: new URL('file:///a') };
  assert.deepEqual(all(row).rows, [{ tags: '["a"]', place: '{"id":"1"}', link: 'file:///a' }]);
});

test('many rows of changing shape and text cross unharmed, as objects and as columns', () => {
  const random = seeded(1);
  const rows = Array.from({ length: 70_000 }, (_, id) => {
    const fields = [
      ['id', id],
      ['unique', `é${id}🎉:`],
      ['common', `k${random(50)}`],
    ];
    if (id > 5000 && random(3) === 0) fields.push(['late', `${random(9)}:x`]);
    return Object.fromEntries(random(2) ? fields : fields.reverse());
  });
  const expected = rows.map(row => ({ late: null, ...row }));
  assert.deepEqual(all(rows).rows, expected);
  const column = name => [name, rows.map(row => row[name])];
  const arrays = Object.fromEntries(['id', 'unique', 'common', 'late'].map(column));
  assert.deepEqual(all(columns({ ...arrays, id: Uint32Array.from(arrays.id) })).rows, expected);
});

test('a large text reads back from the CSV that it gave', () => {
  const rows = Array.from({ length: 20_000 }, (_, n) => ({ n, text: `🎉🎉 "${n}",\n=é` }));
  assert.deepEqual(all(all(rows).toCSV({ raw: true })).rows, rows);
});

test('CSV keeps text from being a formula, unless it is raw', () => {
  const table = all([{ text: '=1+1', n: -1 }]);
  assert.equal(table.toCSV(), "text,n\n'=1+1,-1\n");
  assert.equal(table.toCSV({ raw: true }), 'text,n\n=1+1,-1\n');
  assert.equal(query('SELECT n FROM t WHERE n > 1', { t: { n: 1 } }).toCSV(), 'n\n');
});

test('JSON loses nothing', () => {
  const table = all({ big: 2n ** 60n, odd: NaN, when: at('10:00') });
  const row = { big: String(2n ** 60n), odd: 'NaN', when: '2026-03-04T10:00:00.000Z' };
  assert.deepEqual(JSON.parse(JSON.stringify(table)), [row]);
});

test('parameters stand where constants do, and stay values', () => {
  const params = { text: "'; --", ratio: 0.5, when: at('10:00'), yes: true, none: null, most: 1 };
  const script = 'SELECT :text a, :ratio b, :when c, :yes d, :none e FROM t LIMIT :most';
  const { rows } = query(script, { t: [{ n: 1 }, { n: 2 }] }, { params });
  assert.deepEqual(rows, [{ a: "'; --", b: 0.5, c: at('10:00'), d: true, e: null }]);
});

test('zones come from the host', () => {
  const script = `SELECT ts AT TIME ZONE 'Asia/Kolkata' AS wall,
    DATE_TRUNC('day', ts, 'America/New_York') AS day FROM t`;
  const t = { ts: at('10:00') };
  assert.deepEqual(query(script, { t }).rows, [{ wall: at('15:30'), day: at('05:00') }]);
  assert.throws(() => query(script.replace('Asia', 'Mars'), { t }), /Mars\/Kolkata/);
});

test('an error has its place as string offsets, and shows it', () => {
  const script = "SELECT '🎉',\n  nme FROM t";
  const [diagnostic] = check(script, { t: { name: 'a' } });
  const start = script.indexOf('nme');
  assert.deepEqual(diagnostic.span, { start, end: start + 3, line: 2, column: 3 });
  const shown = failure('unknown-column', /nme FROM t\n.*\^\^\^/, /hint:.*name/);
  assert.throws(() => query(script, { t: { name: 'a' } }), shown);
});

test('check lists every problem and never throws', () => {
  const codes = (...args) => check(...args).map(({ code }) => code);
  assert.deepEqual(codes('SELECT a FROM t; SELECT 1 FROM u', { t: { n: 1 } }), [
    'unknown-column',
    'unknown-table',
  ]);
  assert.deepEqual(codes(undefined), ['argument']);
  assert.deepEqual(codes('SELECT 1', { t: 5 }), ['argument']);
  assert.deepEqual(codes('SELECT 1'), []);
});

test('limits can be lowered', () => {
  const t = [{ n: 1 }, { n: 2 }, { n: 3 }];
  assert.throws(() => all(t, { limits: { resultRows: 2 } }), failure('limit'));
  assert.equal(all(t, { limits: { resultRows: 3 } }).length, 3);
});

test('a query may run inside a getter of its own rows', () => {
  const inner = () => all(Array.from({ length: 100_000 }, (_, n) => ({ n }))).length;
  assert.deepEqual(
    all([
      {
        get n() {
          return inner();
        },
      },
    ]).rows,
    [{ n: 100_000 }],
  );
});
