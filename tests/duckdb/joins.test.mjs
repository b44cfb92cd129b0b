// Random interval and as-of joins give what they give on DuckDB, in each way that we can run them.
//
// For a longer run: JOINS=5000 node --test tests/duckdb/joins.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setUp, startDuckDB, WAYS } from './engines.mjs';
import { Random } from './random.mjs';
import { randomEra, randomRow, TABLES } from './rows.mjs';

const count = Number(process.env.JOINS ?? 50);

const SWAPPED = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' };
const seconds = length => `INTERVAL '${length}' SECOND`;
const eitherWay = (random, a, operator, b) =>
  random.oneIn(2) ? `${a} ${operator} ${b}` : `${b} ${SWAPPED[operator]} ${a}`;

function intervalJoin(random) {
  const from = random.integer(-6, 3) * 30;
  const to = from + random.integer(0, 10) * 30;
  const bound = (operators, length) => {
    const [ours, theirs] = random.pick([
      ['r.ts', `l.ts + ${seconds(length)}`],
      [`r.ts - ${seconds(length)}`, 'l.ts'],
      ['r.ts - l.ts', seconds(length)],
      [`DATE_TRUNC('minute', r.ts)`, `DATE_TRUNC('minute', l.ts) + ${seconds(length)}`],
    ]);
    return eitherWay(random, ours, random.pick(operators), theirs);
  };
  const [lower, upper] = [bound(['>', '>='], from), bound(['<', '<='], to)];
  const terms = [
    ...random.pick([
      [`r.ts BETWEEN l.ts + ${seconds(from)} AND l.ts + ${seconds(to)}`],
      [`l.ts + ${seconds(from)} = r.ts`],
      [lower, upper],
      [lower, upper],
      [random.pick([lower, upper])],
    ]),
    ...random.pick([[], ['l.flag = r.flag'], ['l.flag = r.flag', 'l.n <= r.x']]),
  ];
  const kind = random.pick(['INNER', 'LEFT', 'RIGHT', 'FULL']);
  return `a l ${kind} JOIN b r ON ${random.shuffled(terms).join(' AND ')}`;
}

/** DuckDB picks any of the rows that tie, so each key has one row at a time. */
function asOfJoin(random) {
  const keys = random.pick([[], ['flag'], ['flag'], ['flag', 'k']]);
  const [ours, time] = random.pick([
    ['l.ts', 'ts'],
    ['l.ts', 'ts'],
    [`l.ts - ${seconds(30)}`, 'ts'],
    ['l.n', 'x'],
    ['l.price', 'n'],
  ]);
  const groups = [...keys, time].join(', ');
  const right = `(SELECT ${groups}, MAX(id) AS id FROM b GROUP BY ${groups})`;
  const inequality = eitherWay(random, ours, random.pick(Object.keys(SWAPPED)), `r.${time}`);
  const terms = [...keys.map(key => `l.${key} = r.${key}`), inequality];
  const condition = random.oneIn(4) ? `USING (${groups})` : `ON ${terms.join(' AND ')}`;
  return `a l ASOF ${random.pick(['', 'LEFT'])} JOIN ${right} r ${condition}`;
}

const lines = rows => rows.map(row => JSON.stringify(row)).sort();

test(`${count} random joins on time agree with DuckDB`, async () => {
  const duckdb = await startDuckDB();
  let withMatches = 0;
  for (let seed = 1; seed <= count; seed++) {
    const random = new Random(seed);
    const era = randomEra(random);
    const rows = () => random.list(8, 16, id => randomRow(random, id, era));
    const tables = Object.fromEntries(TABLES.map(table => [table, rows()]));
    const from = random.pick([intervalJoin, asOfJoin])(random);
    const text = `SELECT l.id, r.id AS other, l.ts FROM ${from}`;
    const theirs = await duckdb(text, tables);
    if (theirs.some(row => !row.includes(null))) withMatches++;
    for (const [way, run] of Object.entries(WAYS)) {
      const { rows, changed = rows } = run(text, tables, { seed, era });
      const where = `Seed ${seed}, ${way}:\n${setUp(tables)}${text}`;
      assert.deepEqual([lines(rows), lines(changed)], [lines(theirs), lines(theirs)], where);
    }
  }
  assert.ok(withMatches >= count * 0.7, `Only ${withMatches} joins had a match.`);
});
