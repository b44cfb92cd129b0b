// Random subqueries and lateral joins give what they give on DuckDB, in each way that we can run them.
//
// For a longer run: SUBQUERIES=3000 node --test tests/duckdb/subqueries.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TABLES } from './rows.mjs';
import { compareUnordered } from './unordered.mjs';

const count = Number(process.env.SUBQUERIES ?? 40);

const seconds = length => `INTERVAL '${length}' SECOND`;

/** Each method takes the aliases of the enclosing queries, and gives SQL. */
class Generator {
  constructor(random) {
    this.random = random;
  }

  /** Calls one of the functions. */
  oneOf(...choices) {
    return this.random.pick(choices)();
  }

  correlation(own, outer) {
    const { random } = this;
    const [other, from] = [random.pick(outer), random.integer(-6, 2) * 60];
    return random.pick([
      `${own}.flag = ${other}.flag`,
      `${other}.k = ${own}.k`,
      `${own}.n % 3 = ${other}.id % 3`,
      `${own}.flag IS NOT DISTINCT FROM ${other}.flag`,
      `${own}.n < ${other}.x`,
      `${own}.id <> ${other}.id`,
      `(${own}.n = ${other}.n OR ${other}.flag)`,
      `${other}.n > 0`,
      `${own}.ts BETWEEN ${other}.ts + ${seconds(from)} AND ${other}.ts + ${seconds(from + 300)}`,
      `${own}.ts < ${other}.ts`,
      `DATE_TRUNC('hour', ${own}.ts) = DATE_TRUNC('hour', ${other}.ts)`,
    ]);
  }

  /** An alias, and a `FROM` and `WHERE` in which it has all the columns of a table. */
  rows(outer) {
    const { random } = this;
    const [own, table] = [random.name('s'), random.pick(TABLES)];
    const terms = random.list(0, 2, () => this.correlation(own, outer));
    if (random.oneIn(3)) terms.push(`${own}.n ${random.pick(['> 1', 'IS NOT NULL', '> 9'])}`);
    if (outer.length < 3 && random.oneIn(4)) terms.push(this.test([...outer, own]));
    const inner = () => {
      const [alias, rows] = this.rows(outer);
      return `SELECT ${alias}.* ${rows}`;
    };
    const from = this.oneOf(
      ...Array(8).fill(() => `${table} ${own}`),
      () => `(${inner()} ${random.pick(['UNION ALL', 'UNION', 'EXCEPT'])} ${inner()}) ${own}`,
      () => `(${inner()} ORDER BY id LIMIT 3) ${own}`,
      () => {
        const [alias, rows] = this.rows(outer);
        return `${table} ${own} JOIN (SELECT ${alias}.id ${rows}) j${own} ON j${own}.id = ${own}.n`;
      },
    );
    return [own, `FROM ${from} WHERE ${terms.join(' AND ') || 'TRUE'}`];
  }

  /** A query with one whole number in each of any number of rows. */
  column(outer) {
    const [own, rows] = this.rows(outer);
    return this.random.pick([
      `SELECT ${own}.n ${rows}`,
      `SELECT ${own}.n ${rows}`,
      `SELECT DISTINCT ${own}.n + ${outer.at(-1)}.id % 2 ${rows}`,
      `SELECT COUNT(${own}.n) ${rows} GROUP BY ${own}.flag`,
      `SELECT ${own}.n ${rows} ORDER BY ${own}.id DESC LIMIT 2 OFFSET ${this.random.integer(0, 1)}`,
      `SELECT RANK() OVER (ORDER BY ${own}.n) ${rows}`,
    ]);
  }

  value(outer) {
    const [own, rows] = this.rows(outer);
    return this.random.pick([
      `(SELECT COUNT(*) ${rows})`,
      `(SELECT MAX(${own}.n) ${rows})`,
      `(SELECT COALESCE(SUM(${own}.n), -1) + COUNT(${own}.k) + ${outer.at(-1)}.id ${rows})`,
      `(SELECT MIN(${own}.n - ${outer[0]}.n) ${rows})`,
      `(SELECT COUNT(*) ${rows} HAVING COUNT(*) < 3)`,
      `(SELECT ${own}.n ${rows} ORDER BY ${own}.ts DESC, ${own}.id LIMIT 1)`,
    ]);
  }

  test(outer) {
    const { random } = this;
    const [ours, not] = [`${outer.at(-1)}.n`, random.pick(['', 'NOT'])];
    const operator = random.pick(['=', '<>', '<', '<=', '>', '>=']);
    return this.oneOf(
      () => `${not} EXISTS (SELECT 1 ${this.rows(outer)[1]})`,
      () => `${not} EXISTS (${this.column(outer)})`,
      () => `${ours} ${not} IN (${this.column(outer)})`,
      () => `${ours} ${not} IN (${this.column(outer)})`,
      () => `${ours} ${operator} ${random.pick(['ANY', 'ALL'])} (${this.column(outer)})`,
      () => `${ours} ${operator} ${this.value(outer)}`,
    );
  }

  query() {
    const { random } = this;
    const [test, value] = [() => this.test(['l']), () => this.value(['l'])];
    const join = () => random.pick(['', 'LEFT']);
    return this.oneOf(
      () => `SELECT l.id, l.ts FROM a l WHERE ${test()}`,
      () => `SELECT l.id, l.ts FROM a l WHERE ${test()} ${random.pick(['AND', 'OR'])} ${test()}`,
      () => `SELECT l.id, ${test()} AS p, ${value()} AS q FROM a l`,
      () => `SELECT l.flag, SUM(CASE WHEN ${test()} THEN ${value()} END) FROM a l GROUP BY l.flag`,
      () => `SELECT l.id, COUNT(*) FROM a l GROUP BY id, ts, k, n, x, flag HAVING ${test()}`,
      () =>
        `SELECT l.id, r.id AS other FROM a l JOIN b r ON l.n = r.n AND ${this.test(['l', 'r'])}`,
      () =>
        `SELECT l.id, r.c FROM a l ${join()} JOIN LATERAL (${this.column(['l'])}) r (c) ON TRUE`,
      () => `SELECT l.id, r.c FROM a l JOIN LATERAL ${value()} r (c) ON r.c <> l.n`,
      () => `SELECT l.id, r.c FROM a l, LATERAL ${value()} r (c)`,
      () =>
        `SELECT l.id FROM a l ${random.pick(['SEMI', 'ANTI'])} JOIN b r ON r.n > 0 AND ${this.correlation('r', ['l'])}`,
    );
  }
}

test(`${count} random subqueries agree with DuckDB`, async () => {
  const withRows = await compareUnordered(count, [6, 12], random => new Generator(random).query());
  assert.ok(withRows >= count * 0.7, `Only ${withRows} queries had rows.`);
});
