// Runs a query on DuckDB, and on tumblehop in each of its ways. All give arrays of plain values.
import { DuckDBDecimalValue, DuckDBInstance, DuckDBTimestampValue } from '@duckdb/node-api';
import { open, query } from 'tumblehop';
import { Random } from './random.mjs';
import { COLUMNS, literal, randomRow, TABLES } from './rows.mjs';

const OPTIONS = { timestamps: 'epochMs' };

const declarations = (extras = {}) =>
  TABLES.map(table => {
    const columns = COLUMNS.map(({ name, type }) => `${name} ${type} ${extras[name] ?? ''}`.trim());
    return `CREATE TABLE ${table} (${columns.join(', ')});\n`;
  }).join('');

/** A script that makes and fills the tables, in either engine. */
export function setUp(tables) {
  const tuple = row => `(${COLUMNS.map(({ name, type }) => literal(row[name], type)).join(', ')})`;
  const filled = TABLES.filter(table => tables[table].length > 0);
  return (
    declarations() +
    filled
      .map(table => `INSERT INTO ${table} VALUES ${tables[table].map(tuple).join(',\n')};\n`)
      .join('')
  );
}

export async function startDuckDB() {
  const instance = await DuckDBInstance.create(':memory:', {
    threads: '1',
    default_null_order: 'nulls_last_on_asc_first_on_desc',
    autoinstall_known_extensions: 'false',
  });
  const connection = await instance.connect();
  await connection.run("SET TimeZone = 'UTC'; PRAGMA disable_optimizer");
  const plain = value => {
    if (value instanceof DuckDBTimestampValue) return Number(value.micros) / 1000;
    if (value instanceof DuckDBDecimalValue) return Number(value.toString());
    return typeof value === 'bigint' ? Number(value) : value;
  };
  return async (text, tables) => {
    await connection.run(setUp(tables).replaceAll('CREATE', 'CREATE OR REPLACE'));
    return (await connection.runAndReadAll(text)).getRows().map(row => row.map(plain));
  };
}

const valuesOf = rows => rows.map(Object.values);

/** Opens a pipeline and makes the calls. Gives its result, and the one that its changes add up to. */
function live(script, calls) {
  const pipeline = open(script, {}, { ...OPTIONS, clock: 'manual' });
  try {
    const steps = [
      pipeline.initial,
      ...calls.map(([method, ...args]) => pipeline[method](...args)),
    ];
    const held = [];
    for (const { op, row, before } of steps.flatMap(step => step.changes)) {
      if (op !== 'insert') {
        const at = held.indexOf(JSON.stringify(before ?? row));
        if (at < 0)
          throw new Error(
            `A change took away ${JSON.stringify(before ?? row)}, which was not there.`,
          );
        held.splice(at, 1);
      }
      if (op !== 'delete') held.push(JSON.stringify(row));
    }
    return {
      rows: valuesOf(pipeline.read().rows),
      changed: valuesOf(held.map(row => JSON.parse(row))),
    };
  } finally {
    pipeline.close();
  }
}

/** Ways to bring tumblehop to the same rows. Each gives `{ rows, changed? }`. */
export const WAYS = {
  'at once': (text, tables) => ({
    rows: valuesOf(query(declarations() + text, tables, OPTIONS).rows),
  }),

  'with updates and deletes': (text, tables, { seed, era }) => {
    const random = new Random(seed);
    const each = make =>
      random.shuffled(TABLES.flatMap(table => tables[table].map(row => make(table, row))));
    const stray = row => row.id + 1000;
    return live(declarations({ id: 'PRIMARY KEY' }) + text, [
      ...each((table, row) => [
        'insert',
        table,
        [row.id, stray(row)].map(id => randomRow(random, id, era)),
      ]),
      ...random.shuffled([
        ...each((table, row) => ['update', table, row]),
        ...each((table, row) => ['delete', table, { id: stray(row) }]),
      ]),
    ]);
  },

  'with a table changed in each call': (text, tables, { seed, era }) => {
    const random = new Random(seed);
    const others = () => Array.from({ length: 16 }, (_, id) => randomRow(random, id, era));
    const calls = TABLES.flatMap(table => {
      const surplus = others().filter(({ id }) => !tables[table].some(row => row.id === id));
      const changes = [
        ...tables[table].map(row => ({ ...row, _op: 'u' })),
        ...surplus.map(({ id }) => ({ id, _op: 'd' })),
      ];
      return [
        ['insert', table, others()],
        ['upsert', table, others()],
        ['apply', table, random.shuffled(changes)],
      ];
    });
    return live(
      `${declarations({ id: 'PRIMARY KEY' })}CREATE MATERIALIZED VIEW v AS ${text}`,
      calls,
    );
  },

  'behind a watermark': (text, tables, { seed }) => {
    const random = new Random(seed);
    // Out of order by no more than the lateness, so that no row is late.
    const arrivals = TABLES.flatMap(table =>
      tables[table].map(row => ({
        table,
        row,
        at: (Date.parse(`${row.ts}Z`) || 0) + random.integer(0, 60_000),
      })),
    );
    const inserts = arrivals
      .sort((a, b) => a.at - b.at)
      .map(({ table, row }) => ['insert', table, row]);
    const script = declarations({ ts: "LATENESS INTERVAL '1' MINUTE" }) + text;
    return live(random.oneIn(2) ? `${script} EMIT FINAL` : script, [...inserts, ['end']]);
  },
};
