// Functions with many forms give what they give on DuckDB, on more inputs than random queries try.
//
// For a longer run: PATTERNS=5000 node --test tests/duckdb/functions.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startDuckDB, WAYS } from './engines.mjs';
import { Random } from './random.mjs';
import { randomRegex } from './regexes.mjs';
import { randomEra, randomRow } from './rows.mjs';
import { differ, sql } from './sql.mjs';

const duckdb = await startDuckDB();

async function expectSame(values, rows) {
  const [text, tables] = [sql`SELECT ${values} FROM a ORDER BY id`, { a: rows, b: [] }];
  const [ours, theirs] = [
    WAYS['at once'](text.ours, tables).rows,
    await duckdb(text.theirs, tables),
  ];
  for (const [at, value] of values.entries()) {
    const column = rows => rows.map(row => row[at]);
    assert.deepEqual(column(ours), column(theirs), sql`${value}`.ours);
  }
}

const rowsWith = (random, count, own) =>
  Array.from({ length: count }, (_, id) => ({
    ...randomRow(random, id, randomEra(random)),
    ...own(),
  }));

test('regular expressions', async () => {
  const random = new Random(1);
  const letters = [...'aaabbBéÉ😀_1 %\n'];
  const text = () => ({ k: random.list(0, 10, () => random.pick(letters)).join('') });
  const calls = () => {
    const [pattern, flags] = [`'${randomRegex(random)}'`, random.pick(['s', 'si'])];
    const extract = sql`REGEXP_EXTRACT(k, ${pattern}, ${random.integer(0, 1)}, '${flags}')`;
    return [
      sql`${differ('REGEXP_LIKE', 'REGEXP_MATCHES')}(k, ${pattern}, '${flags}')`,
      differ(extract, sql`NULLIF(${extract}, '')`),
      sql`REGEXP_REPLACE(k, ${pattern}, '<\\1>', '${flags}${random.pick(['', 'g'])}')`,
    ];
  };
  for (let done = 0; done < Number(process.env.PATTERNS ?? 200); done += 20) {
    await expectSame(random.list(20, 20, calls).flat(), rowsWith(random, 30, text));
  }
});

test('buckets and differences of times', async () => {
  const random = new Random(2);
  const time = () => new Date(Date.UTC(1960, 0) + random.integer(0, 1e6) * 2_400_017).toISOString();
  const rows = rowsWith(random, 100, () => (random.oneIn(2) ? { ts: time().slice(0, -1) } : {}));
  const sizes = ['7 seconds', '90 minutes', '1 day', '2 weeks', '1 month', '7 months', '1 year'];
  const extras = ['', ", INTERVAL '-150 minutes'", ", TIMESTAMP '2026-02-15 03:00'"];
  const buckets = sizes.flatMap(size => [
    ...extras.map(extra => `TIME_BUCKET(INTERVAL '${size}', ts${extra})`),
    `CAST(TIME_BUCKET(INTERVAL '${size}', CAST(ts AS DATE)) AS TIMESTAMP)`,
  ]);
  const local = sizes
    .slice(2)
    .flatMap(size =>
      ['Europe/Berlin', 'America/New_York', 'Asia/Kolkata'].map(zone =>
        differ(
          `TIME_BUCKET(INTERVAL '${size}', ts, '${zone}')`,
          `TIME_BUCKET(INTERVAL '${size}', ts AT TIME ZONE 'UTC', '${zone}') AT TIME ZONE 'UTC'`,
        ),
      ),
    );
  const units = 'millisecond second minute hour day week month quarter year decade century';
  const differences = units
    .split(' ')
    .map(unit => `DATE_DIFF('${unit}', TIMESTAMP '1999-12-29 12:30:30', ts)`);
  const epochs = ['EPOCH(ts)', 'EPOCH_MS(ts)', 'EPOCH_US(ts)', 'EPOCH_MS(n * 86400001)'];
  await expectSame([...buckets, ...local, ...differences, ...epochs], rows);
});
