// Compares tumblehop with DuckDB on the query and rows that a seed gives, and shrinks a failure.
import { setUp, startDuckDB, WAYS } from './engines.mjs';
import { INEXACT } from './expressions.mjs';
import { randomQuery } from './queries.mjs';
import { Random } from './random.mjs';
import { randomEra, randomRow, TABLES } from './rows.mjs';

const duckdb = await startDuckDB();
/** A query that multiplies its rows past this is left out, to keep the run quick. */
const MOST_ROWS = 3000;

function randomCase(seed) {
  const random = new Random(seed);
  const era = randomEra(random);
  const rows = () => random.list(random.oneIn(10) ? 0 : 6, 14, id => randomRow(random, id, era));
  const tables = Object.fromEntries(TABLES.map(table => [table, rows()]));
  return { seed, era, tables, query: randomQuery({ random, era }, random.pick([1, 1, 2, 2, 3])) };
}

function areSame(ours, theirs, columns, isOrdered) {
  const isInexact = at => columns[at].type === INEXACT;
  // The exact columns come first in a row's key, so that last digits do not change its place.
  const key = row =>
    JSON.stringify([
      row.filter((_, at) => !isInexact(at)),
      row.map((value, at) => (isInexact(at) && value !== null ? +value.toFixed(5) : null)),
    ]);
  const arranged = rows =>
    isOrdered
      ? rows
      : rows
          .map(row => [key(row), row])
          .sort(([a], [b]) => (a < b ? -1 : +(a > b)))
          .map(([, row]) => row);
  const isNear = (a, b) =>
    a !== null && b !== null && Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(b));
  const expected = arranged(theirs);
  return (
    ours.length === theirs.length &&
    arranged(ours).every((row, at) =>
      columns.every(
        (_, i) => row[i] === expected[at][i] || (isInexact(i) && isNear(row[i], expected[at][i])),
      ),
    )
  );
}

/** How many rows both engines gave, and how they differ, if they do. */
async function outcome({ query, tables, ...rest }) {
  const theirs = await duckdb(query.text.theirs, tables);
  if (theirs.length > MOST_ROWS) return { rows: 0 };
  const show = rows =>
    rows
      .map(row => JSON.stringify(row))
      .slice(0, 20)
      .join('\n');
  for (const [way, run] of Object.entries(WAYS)) {
    const differs = (what, rows) => ({
      difference: `${way}, ${what}\n${show(rows)}\nDuckDB gives\n${show(theirs)}`,
    });
    try {
      const { rows, changed } = run(query.text.ours, tables, rest);
      if (!areSame(rows, theirs, query.columns, query.isOrdered)) return differs('we give', rows);
      if (changed && !areSame(changed, theirs, query.columns))
        return differs('our changes give', changed);
    } catch (error) {
      return { difference: `${way}, we throw ${error.message}` };
    }
  }
  return { rows: theirs.length };
}

/** The same case with an inner query in place of the whole, or with a row less. */
function* smaller({ query, tables, ...rest }) {
  for (const part of query.parts) yield { ...rest, tables, query: part };
  for (const table of TABLES) {
    for (const at of tables[table].keys())
      yield { ...rest, query, tables: { ...tables, [table]: tables[table].toSpliced(at, 1) } };
  }
}

async function shrunk(failing, difference) {
  for (const candidate of smaller(failing)) {
    const result = await outcome(candidate);
    if (result.difference) return shrunk(candidate, result.difference);
  }
  return `Seed ${failing.seed}:\n${setUp(failing.tables)}${failing.query.text.ours}\n\nRun ${difference}`;
}

/** Tries `count` seeds from `first`. It stops at the fifth failure. */
export async function compare(first, count) {
  const report = { failures: [], withRows: 0 };
  for (let seed = first; seed < first + count && report.failures.length < 5; seed++) {
    const example = randomCase(seed);
    const { difference, rows } = await outcome(example).catch(cause => {
      throw new Error(`DuckDB cannot run seed ${seed}:\n${example.query.text.theirs}`, { cause });
    });
    if (difference) report.failures.push(await shrunk(example, difference));
    if (rows > 0) report.withRows++;
  }
  return report;
}
