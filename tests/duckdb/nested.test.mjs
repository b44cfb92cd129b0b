// Paths, UNNEST and ARRAY_AGG give what they give on DuckDB, in each way that we can run them.
//
// For a longer run: NESTED=100 node --test tests/duckdb/nested.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { query } from 'tumblehop';
import { setUp, startDuckDB, WAYS } from './engines.mjs';
import { Random } from './random.mjs';
import { randomEra, randomRow, TABLES } from './rows.mjs';

const rounds = Number(process.env.NESTED ?? 1);
const LISTS = '(SELECT k, ARRAY_AGG(n ORDER BY ts, id) AS list FROM a GROUP BY k) AS lists';

/** Only plain values are selected, so that both engines' results can be compared. */
const QUERIES = [
  `SELECT k, CARDINALITY(list), list[1], list[3], 2 = ANY(list) FROM ${LISTS}`,
  `SELECT k, v, place FROM ${LISTS}, UNNEST(list) WITH ORDINALITY AS u (v, place)`,
  `SELECT v, COUNT(*) FROM ${LISTS} CROSS JOIN UNNEST(list) AS u (v) GROUP BY v`,
  `SELECT id, v FROM a LEFT JOIN UNNEST(CASE WHEN flag THEN [n, id, NULL] END) AS u (v) ON TRUE`,
  `SELECT a.id, b.id AS other FROM a, UNNEST([n, n + 1]) AS u (v), b WHERE b.n = v`,
  `SELECT id, part FROM a, UNNEST(STRING_SPLIT(k, 'a')) AS u (part)`,
  `SELECT v, place FROM (SELECT ARRAY_AGG(DISTINCT x ORDER BY x DESC) AS list FROM a) AS s, UNNEST(list) WITH ORDINALITY AS u (v, place)`,
  `SELECT flag, (ARRAY_AGG(ts ORDER BY id) FILTER (WHERE n > 0))[2], (ARRAY_AGG(k ORDER BY id DESC))[1] FROM a GROUP BY flag`,
  `SELECT id, (ARRAY_AGG(price) OVER (ORDER BY id ROWS 2 PRECEDING))[2] FROM a`,
  `SELECT r.p, r.q[2], COUNT(*) FROM (SELECT CAST(ROW(k, [n, id % 2]) AS STRUCT(p VARCHAR, q BIGINT[])) AS r FROM a) AS s GROUP BY r`,
];

const lines = rows => rows.map(row => JSON.stringify(row)).sort();

test('queries with arrays and rows agree with DuckDB', async () => {
  const duckdb = await startDuckDB();
  for (let seed = 1; seed <= rounds * QUERIES.length; seed++) {
    const random = new Random(seed);
    const era = randomEra(random);
    const rows = () => random.list(8, 16, id => randomRow(random, id, era));
    const tables = Object.fromEntries(TABLES.map(table => [table, rows()]));
    const text = QUERIES[seed % QUERIES.length];
    const theirs = lines(await duckdb(text.replace('CARDINALITY', 'LEN'), tables));
    assert.ok(theirs.length > 0, text);
    for (const [way, run] of Object.entries(WAYS)) {
      const { rows, changed = rows } = run(text, tables, { seed, era });
      assert.deepEqual(
        [lines(rows), lines(changed)],
        [theirs, theirs],
        `Seed ${seed}, ${way}:\n${setUp(tables)}${text}`,
      );
    }
  }
});

test('paths into random documents agree with DuckDB, declared or not', async () => {
  const duckdb = await startDuckDB();
  const type = 'STRUCT(k VARCHAR, o STRUCT(n BIGINT), items STRUCT(x DOUBLE, tags VARCHAR[])[])';
  const queries = [
    'SELECT d.k, d.o.n, d.items[2].x, d.items[1].tags[1] FROM t',
    'SELECT d.k, SUM(d.o.n), MAX(d.items[1].x) FROM t GROUP BY d.k',
    'SELECT d.o.n, item.x, tag FROM t, UNNEST(d.items) AS u (item), UNNEST(item.tags) AS w (tag)',
  ];
  for (let seed = 1; seed <= rounds * 5; seed++) {
    const random = new Random(seed);
    const maybe = value => random.pick([value, value, value, null, undefined]);
    const word = () => random.pick(['a', 'b"', 'é\n', '']);
    const item = () => ({
      x: maybe(random.integer(-8, 8) / 4),
      tags: maybe(random.list(0, 3, word)),
    });
    const document = () => ({
      items: maybe(random.list(0, 3, item)),
      k: maybe(word()),
      o: maybe({ n: maybe(random.integer(0, 3)) }),
    });
    const rows = random.list(10, 20, () => ({ d: document() }));
    const documents = rows.map(({ d }) => `(json_transform('${JSON.stringify(d)}', '"${type}"'))`);
    for (const text of queries) {
      const theirs = lines(
        await duckdb(`WITH t (d) AS (VALUES ${documents}) ${text}`, { a: [], b: [] }),
      );
      for (const declaration of ['', `CREATE TABLE t (d ${type});`]) {
        for (const t of [rows, JSON.stringify(rows, null, 1)]) {
          const ours = query(declaration + text, { t }).rows.map(Object.values);
          assert.deepEqual(lines(ours), theirs, `Seed ${seed}: ${declaration}${text}`);
        }
      }
    }
  }
});
