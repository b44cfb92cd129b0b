// Seeded rows: out of order, with NULL keys and values, and many of them on the edges of windows.
import { Random } from '../duckdb/random.mjs';

const LATENESS = "LATENESS INTERVAL '20' SECOND";
const START = Date.UTC(2026, 2, 14, 8, 58);

const COLUMNS = `id BIGINT, k VARCHAR, g BIGINT, v BIGINT, price DOUBLE,
  cost DECIMAL(10, 2), label VARCHAR, ts TIMESTAMP`;

const LABELS = ['north', 'No way', ' pad ', '', 'a_b%c', "it's", 'a\\b', 'Café', '12', 'x,y,z'];

/**
 * Times are multiples of 5 seconds, or a little off one. If `late`, some are further behind the
 * newest than the lateness.
 */
function events(seed, late, start) {
  const random = new Random(seed);
  const orNull = value => (random.oneIn(7) ? null : value);
  let newest = start;
  return Array.from({ length: 70 }, (_, id) => {
    newest += random.pick([0, 5, 5, 5, 10, 15, 30]) * 1000;
    const behind = late && random.oneIn(4) ? random.integer(4, 24) : random.pick([0, 0, 1, 2, 3]);
    return {
      id,
      k: orNull(random.pick(['a', 'b', 'c'])),
      g: orNull(random.integer(1, 2)),
      v: orNull(random.integer(-4, 9)),
      price: orNull(random.integer(-20, 80) / 4),
      cost: orNull(random.integer(-500, 9999) / 100),
      label: orNull(random.pick(LABELS)),
      ts: new Date(newest - behind * 5000 + random.pick([0, 0, 0, 0, -1, 250])),
    };
  });
}

/** An entry of `scripts.mjs` as a whole script, with rows that are seeded by its name. */
export function prepare(name, entry) {
  const given = typeof entry === 'string' ? { script: entry } : entry;
  const { punctual, parallel, unbounded, change = row => row, start = START } = given;
  const seed = [...name].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) | 0, 0);
  const late = unbounded || !(punctual || parallel);
  const tables = ['t', 'u', 'w'].filter(table =>
    RegExp(`(TABLE|FROM|JOIN|,) ${table}\\b(?!\\.)`).test(given.script),
  );
  const own = tables.filter(table => !given.script.includes(`WINDOW ${table} SCHEMA`));
  const { ending = unbounded ? '' : LATENESS } = given;
  const declare = table => `CREATE TABLE ${table} (${COLUMNS} ${ending});\n`;
  const rows = (table, at) => [table, events(seed + at, late, start).map(change)];
  return {
    ...given,
    script: `SET semantics = 'flink';\n${own.map(declare).join('')}${given.script}`,
    inputs: Object.fromEntries(tables.map(rows)),
  };
}
