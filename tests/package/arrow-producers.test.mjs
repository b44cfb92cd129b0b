// Arrow as real producers make it: DuckDB-Wasm, and Flechette, which is Arquero's.
import * as flechette from '@uwdata/flechette';
import * as arquero from 'arquero';
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { query, queryAsync } from 'tumblehop';
import { at, failure } from '../support/expect.mjs';

const require = createRequire(import.meta.url);
const library = require('@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs');
const bundle = kind => ({
  mainModule: require.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${kind}.wasm`),
});
const bundles = { mvp: bundle('mvp'), eh: bundle('eh') };
const database = await library.createDuckDB(
  bundles,
  new library.VoidLogger(),
  library.NODE_RUNTIME,
);
await database.instantiate();
const duckdb = database.connect();
duckdb.query('SET autoinstall_known_extensions = false; SET autoload_known_extensions = false');

const read = t => query('SELECT * FROM t', { t }, { timestamps: 'iso' });
const ipcOf = sql => duckdb.useUnsafe((bindings, connection) => bindings.runQuery(connection, sql));

/** A value in DuckDB's SQL, with our type for it and the value that we return. */
const VALUES = [
  ['1.25::DECIMAL(10, 2)', 'DECIMAL(10, 2)', 1.25],
  ['-12345678901234567890.5::DECIMAL(30, 1)', 'DECIMAL(30, 1)', -12345678901234567000],
  ['7::HUGEINT', 'BIGINT', 7],
  ['9007199254740993', 'BIGINT', 9007199254740993n],
  ['200::UTINYINT', 'BIGINT', 200],
  ['0.5::FLOAT', 'DOUBLE', 0.5],
  ['true', 'BOOLEAN', true],
  ["'é'", 'VARCHAR', 'é'],
  ["'b'::ENUM('a', 'b')", 'VARCHAR', 'b'],
  ["TIMESTAMP '2026-03-04 10:00:00.123456'", 'TIMESTAMP', '2026-03-04T10:00:00.123456Z'],
  ["DATE '1969-12-31'", 'TIMESTAMP', '1969-12-31T00:00:00.000Z'],
  ["TIME '10:04'", 'TIMESTAMP', '1970-01-01T10:04:00.000Z'],
  ["INTERVAL '1 day 1.5 seconds'", 'INTERVAL', 86_401_500],
  ['INTERVAL 14 MONTHS', 'INTERVAL YEAR TO MONTH', '14 months'],
  ['[1, 2]', 'VARCHAR', '[1,2]'],
  ["{'a': 1}", 'VARCHAR', '{"a":1}'],
  ["MAP {'a': 1}", 'VARCHAR', '{"a":1}'],
];

for (const [sql, type, value] of VALUES) {
  test(`DuckDB-Wasm's ${sql}, as it is and through Flechette`, () => {
    const select = `SELECT v FROM (VALUES (${sql}), (NULL), (${sql})) t (v)`;
    const options = [{}, { useBigInt: true, useDate: true, useMap: true, useProxy: true }];
    for (const t of [
      duckdb.query(select),
      ...options.map(chosen => flechette.tableFromIPC(ipcOf(select), chosen)),
    ]) {
      const result = read(t);
      assert.deepEqual([result.columns[0].type, result.column('v')], [type, [value, null, value]]);
    }
  });
}

test("DuckDB-Wasm's stream of batches", async () => {
  const t = await duckdb.send('FROM range(30000)');
  const table = await queryAsync('SELECT COUNT(*) AS n, SUM("range") AS total FROM t', { t });
  assert.deepEqual(table.rows, [{ n: 30_000, total: (30_000 * 29_999) / 2 }]);
});

test('decimals add exactly', () => {
  const t = duckdb.query('SELECT * FROM (VALUES (0.1), (0.2)) t (x)');
  assert.deepEqual(query('SELECT SUM(x) AS x FROM t', { t }).rows, [{ x: 0.3 }]);
});

test('two columns of one name both stay, with a warning', () => {
  const table = read(duckdb.query("SELECT 1 AS a, 'x' AS a, 3 AS a_2"));
  assert.deepEqual(table.rows, [{ a: 1, a_3: 'x', a_2: 3 }]);
  assert.match(
    table.warnings.map(({ message }) => message).join(),
    /^[^.]*two columns a, .* a_3\.$/,
  );
});

test('a blob, or an interval of months and days, fails only where it is read', () => {
  const t = duckdb.query("SELECT 1 AS n, 'a'::BLOB AS b, INTERVAL '1 month 2 days' AS i");
  assert.deepEqual(query('SELECT n FROM t', { t }).rows, [{ n: 1 }]);
  assert.throws(() => query('SELECT b FROM t', { t }), failure('data', /binary/));
  assert.throws(() => query('SELECT i FROM t', { t }), failure('data', /months/));
});

test("Arquero's toArrow()", () => {
  const rows = Array.from({ length: 5000 }, (_, n) => ({
    n,
    ts: n % 7 ? new Date(at('10:00').getTime() + n) : null,
    k: `k${n % 5}`,
    x: n % 3 ? n / 4 : null,
  }));
  for (const options of [{}, { maxBatchRows: 999 }]) {
    assert.deepEqual(
      query('SELECT * FROM t', { t: arquero.from(rows).toArrow(options) }).rows,
      rows,
    );
  }
});

test("Flechette's durations, narrow decimals and dictionaries", () => {
  const { decimal, dictionary, duration, timestamp, TimeUnit } = flechette;
  const types = {
    d: duration(TimeUnit.MICROSECOND),
    x: decimal(9, 2, 32),
    ts: dictionary(timestamp()),
  };
  const t = flechette.tableFromArrays({ d: [1500], x: [-25n], ts: [at('10:00')] }, { types });
  assert.deepEqual(read(t).rows, [{ d: 1.5, x: -0.25, ts: '2026-03-04T10:00:00.000Z' }]);
});
