// apache-arrow's tables as input. `arrow-producers.test.mjs` has those of other libraries.
import * as arrow from 'apache-arrow';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { columns, open, query, queryAsync } from 'tumblehop';
import { at, failure } from '../support/expect.mjs';

const read = t => query('SELECT * FROM t', { t }, { timestamps: 'iso' });
const raw = (type, data) => arrow.makeVector(arrow.makeData({ type, data, length: 2 }));
const vector = arrow.vectorFromArray;

const COLUMNS = {
  Int32: [vector([1, null], new arrow.Int32()), 'BIGINT', [1, null]],
  Int64: [vector([2n ** 60n, -5n], new arrow.Int64()), 'BIGINT', [2n ** 60n, -5]],
  Float16: [vector([1.5, -2], new arrow.Float16()), 'DOUBLE', [1.5, -2]],
  Float64: [vector([null, 0.1], new arrow.Float64()), 'DOUBLE', [null, 0.1]],
  Bool: [vector([true, null], new arrow.Bool()), 'BOOLEAN', [true, null]],
  Utf8: [vector(['é', null], new arrow.Utf8()), 'VARCHAR', ['é', null]],
  Dictionary: [vector(['a', 'a']), 'VARCHAR', ['a', 'a']],
  List: [vector([[1, 2], [3]]), 'VARCHAR', ['[1,2]', '[3]']],
  DateDay: [
    vector([at('00:00'), null], new arrow.DateDay()),
    'TIMESTAMP',
    ['2026-03-04T00:00:00.000Z', null],
  ],
  TimestampSecond: [
    raw(new arrow.TimestampSecond(), BigInt64Array.of(1n, 253402300799n)),
    'TIMESTAMP',
    ['1970-01-01T00:00:01.000Z', '9999-12-31T23:59:59.000Z'],
  ],
  TimestampNanosecond: [
    raw(new arrow.TimestampNanosecond(), BigInt64Array.of(1772618400123456789n, -1n)),
    'TIMESTAMP',
    ['2026-03-04T10:00:00.123456Z', '1969-12-31T23:59:59.999999Z'],
  ],
  Decimal: [
    raw(new arrow.Decimal(2, 10), new Uint32Array(BigInt64Array.of(1234n, 0n, -5n, -1n).buffer)),
    'DECIMAL(10, 2)',
    [12.34, -0.05],
  ],
  DurationSecond: [
    raw(new arrow.DurationSecond(), BigInt64Array.of(90n, -1n)),
    'INTERVAL',
    [90_000, -1000],
  ],
  DurationNanosecond: [
    raw(new arrow.DurationNanosecond(), BigInt64Array.of(1_500_000n, 400n * 86_400_000_000_000n)),
    'INTERVAL',
    [1.5, 400 * 86_400_000],
  ],
  TimeMillisecond: [
    raw(new arrow.TimeMillisecond(), Int32Array.of(36_240_000, 1)),
    'TIMESTAMP',
    ['1970-01-01T10:04:00.000Z', '1970-01-01T00:00:00.001Z'],
  ],
  IntervalYearMonth: [
    raw(new arrow.IntervalYearMonth(), Int32Array.of(14, 0)),
    'INTERVAL YEAR TO MONTH',
    ['14 months', '0 months'],
  ],
  IntervalDayTime: [
    raw(new arrow.IntervalDayTime(), Int32Array.of(1, 500, 0, -2)),
    'INTERVAL',
    [86_400_500, -2],
  ],
  'a dictionary of timestamps': [
    vector(
      [at('10:00'), null],
      new arrow.Dictionary(new arrow.TimestampMillisecond(), new arrow.Int8()),
    ),
    'TIMESTAMP',
    ['2026-03-04T10:00:00.000Z', null],
  ],
};

for (const [name, [column, type, values]] of Object.entries(COLUMNS)) {
  test(name, () => {
    const table = read(new arrow.Table({ column }));
    assert.deepEqual([table.columns[0].type, table.column('column')], [type, values]);
  });
}

test('batches, slices and nulls line up', () => {
  const rows = Array.from({ length: 9000 }, (_, n) => ({
    n,
    ts: n % 7 ? n * 1000 : null,
    k: `k${n % 5}`,
  }));
  const batch = part =>
    new arrow.Table({
      n: arrow.makeVector(Int32Array.from(part, row => row.n)),
      ts: vector(
        part.map(row => row.ts),
        new arrow.TimestampMillisecond(),
      ),
      k: vector(
        part.map(row => row.k),
        new arrow.Utf8(),
      ),
    });
  const t = batch(rows.slice(0, 3001))
    .concat(batch(rows.slice(3001)))
    .slice(13, 8000);
  const options = { timestamps: 'epochMs' };
  assert.deepEqual(query('SELECT * FROM t', { t }, options).rows, rows.slice(13, 8000));

  const live = open('SELECT * FROM t', { t: [] }, options);
  for (const recordBatch of t.batches) live.insert('t', recordBatch);
  assert.deepEqual(live.read().rows, rows.slice(13, 8000));
});

const numbers = (from, length) =>
  new arrow.Table({ n: arrow.makeVector(Int32Array.from({ length }, (_, n) => from + n)) });
const TOTALS = 'SELECT COUNT(*) AS n, SUM(n) AS total FROM t';

test('batches in an array, an iterator, a reader or a stream are their rows', async () => {
  const sizes = [0, 3, 20_000, 0, 1, 5000, 15_000];
  const tables = sizes.map((size, at) =>
    numbers(
      sizes.slice(0, at).reduce((a, b) => a + b, 0),
      size,
    ),
  );
  const whole = tables[0].concat(...tables.slice(1));
  const expected = [{ n: 40_004, total: (40_004 * 40_003) / 2 }];
  async function* stream(items) {
    yield* items;
  }
  const reader = () => arrow.RecordBatchReader.from(arrow.tableToIPC(whole));
  for (const t of [tables, whole.batches, tables.values(), reader()]) {
    assert.deepEqual(query(TOTALS, { t }).rows, expected);
  }
  for (const t of [stream(tables), stream([[], whole.batches]), reader()]) {
    assert.deepEqual((await queryAsync(TOTALS, { t })).rows, expected);
  }
});

test('batches match by name, and their decimals widen', () => {
  const decimals = (scale, units) =>
    raw(new arrow.Decimal(scale, 5), new Uint32Array(BigInt64Array.of(units, 0n, 0n, 0n).buffer));
  const [a, b] = [decimals(1, 12345n), decimals(4, 12345n)].map(
    price => new arrow.Table({ price }),
  );
  assert.equal(read([a, b]).toCSV(), 'price\n1234.5000\n0.0000\n1.2345\n0.0000\n');
  assert.deepEqual(read([columns({ a: [1], b: [2] }), columns({ b: [3], c: [4] })]).rows, [
    { a: 1, b: 2, c: null },
    { a: null, b: 3, c: 4 },
  ]);
  const live = open('SELECT * FROM t', { t: a });
  assert.throws(() => live.insert('t', b), failure('data', /1.2345.* rounded/, /CREATE TABLE/));
});

test('batches and single rows do not mix in silence', async () => {
  for (const batch of [numbers(0, 2), columns({ n: [0, 1] })]) {
    for (const t of [
      [batch, { n: 2 }],
      [{ n: 2 }, batch],
    ]) {
      assert.throws(() => query(TOTALS, { t }), failure('data', /batch/));
      await assert.rejects(
        queryAsync(TOTALS, { t: ReadableStream.from(t) }),
        failure('data', /batch/),
      );
    }
  }
});

test('a duration that is declared as a number keeps its count', () => {
  const t = new arrow.Table({ d: COLUMNS.DurationSecond[0] });
  assert.deepEqual(
    query('CREATE TABLE t (d BIGINT); SELECT d FROM t', { t }).column('d'),
    [90, -1],
  );
});

test('a column of a type that we lack fails only a script that reads it', () => {
  const blob = Uint8Array.of(1, 2);
  const table = new arrow.Table({
    n: vector([1], new arrow.Int32()),
    blob: vector([blob], new arrow.Binary()),
  });
  for (const t of [table, [{ n: 1, blob }]]) {
    for (const script of ['SELECT n FROM t', 'SELECT n FROM (SELECT *, UPPER(blob) FROM t)']) {
      assert.deepEqual(query(script, { t }).rows, [{ n: 1 }]);
      assert.deepEqual(open(script, { t: [] }).insert('t', t).changes[0].row, { n: 1 });
    }
    for (const script of [
      'SELECT * FROM t',
      'SELECT COUNT(blob) FROM t',
      'SELECT n FROM t WHERE blob IS NULL',
      'SELECT b.n FROM t a JOIN t b ON a.n = LENGTH(b.blob)',
    ]) {
      assert.throws(() => query(script, { t }), failure('data', /column blob, row 1/));
    }
  }
});
