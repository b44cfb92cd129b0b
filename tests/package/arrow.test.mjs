// Apache Arrow tables as input.
import * as arrow from 'apache-arrow';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, query } from 'tumblehop';
import { at } from '../support/expect.mjs';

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
    'DOUBLE',
    [12.34, -0.05],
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
