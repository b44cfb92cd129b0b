// `--to types`, and what the compiler then accepts and refuses.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderWith, root, runIn } from '../support/folders.mjs';
import { checkTypes } from '../support/snippets.mjs';

const folder = folderWith({
  'script.sql': `CREATE TABLE trades (symbol VARCHAR, price DECIMAL(9, 2), ts TIMESTAMP, n INT);
    CREATE VIEW a AS SELECT symbol, SUM(price) AS total, MAX(ts) AS ts FROM trades GROUP BY symbol;
    CREATE VIEW "it's */ \\" AS SELECT n > 1 AS "}; evil()\n//" FROM trades;
    CREATE VIEW b AS SELECT n FROM trades;`,
  'undeclared.sql': 'SELECT page, COUNT(*) AS n FROM clicks GROUP BY page',
  'nested.sql': `CREATE TABLE t (r ROW<id BIGINT, "a, <b>" ARRAY<DECIMAL(9, 2)>>, m MAP<VARCHAR, BOOLEAN>);
    SELECT r, m FROM t`,
  'clicks.csv': 'page\n/home\n',
});
const typesOf = (...args) =>
  runIn(folder, process.execPath, join(root, 'dist/command.js'), ...args, '--to', 'types');

const TYPED = String.raw`import { columns, open, query, queryAsync, text } from 'tumblehop';
  import type { Script } from './script.js';
  import type { Script as Sampled } from './sampled.js';
  import type { Script as Unsampled } from './unsampled.js';
  import type { Script as Nested } from './nested.js';
  const [{ r, m }] = query<Nested>('', { t: { r: { id: 1n }, m: { on: true } } }).rows;
  const inner: [(number | null)[] | null, boolean | null] = [r!['a, <b>'], m!.on];
  // @ts-expect-error
  r!.other;
  const live = open<Script>('', { trades: [{ symbol: 'A' }] });
  live.insert('trades', { symbol: 'A', price: '1.50', ts: new Date(), n: null });
  for (const data of ['n\n1', text(''), columns({ n: [1] }), [{ n: 1 }]]) live.upsert('trades', data);
  live.apply('trades', { _op: 'delete', n: 1 });
  void live.feed('trades', fetch(''));
  void live.feed('trades', new Response().body!);
  void live.feed('trades', (async function* () { yield { n: 1 }; })());
  const a: { symbol: string | null; total: number | null; ts: Date | null } = live.read('a').rows[0];
  const last: (number | null)[] = live.read().column('n');
  const odd: boolean | null = live.read("it's */ \\").rows[0]['}; evil()\n//'];
  for await (const { changes } of live) {
    for (const change of changes) {
      if (change.output === 'a') [change.key.length, change.row.total];
      // @ts-expect-error
      if (change.output === 'b') change.key.length;
    }
  }
  const exact: string | null = query<Script<string, string>, 'a'>('', {}, { output: 'a' }).rows[0].total;
  const all: number | null = query<Script>('', {}, { allOutputs: true }).a.rows[0].total;
  const later: number | null = (await queryAsync<Script>('', { trades: new Blob() })).rows[0].n;
  const page: string | null = query<Sampled>('', { clicks: [{ page: '/' }] }).rows[0].page;
  open<Unsampled>('').insert('clicks', { page: 1, other: 2 });
  // @ts-expect-error
  live.insert('tradez', { n: 1 });
  // @ts-expect-error
  live.insert('trades', { wrong: 1 });
  // @ts-expect-error
  live.insert('trades', [{ n: 1, wrong: 1 }]);
  // @ts-expect-error
  live.insert('trades', { n: 'one' });
  // @ts-expect-error
  live.feed('trades', (async function* () { yield { n: 'one' }; })());
  // @ts-expect-error
  live.read('c');
  // @ts-expect-error
  live.read('a').rows[0].n;
  // @ts-expect-error
  open<Script>('', { tradez: [] });
  // @ts-expect-error
  query<Script>('', { trades: [{ wrong: 1 }] });
  // @ts-expect-error
  query<Script>('', {}, { output: 'a' });`;

const ROW_TYPES = `import { liveWindows, open, query, session, type Pipeline, type Table } from 'tumblehop';
  const generic = <R,>(script: string): [R[], Pipeline<R>] => [query<R>(script).rows, open<R>(script)];
  const inferred: Table<{ n: number }> = query('');
  const loose: number = query<any>('', { any: [] }).rows[0].n;
  const alike: number = open<{ inputs: number; outputs: number }>('').read().rows[0].outputs;
  const unknown: unknown = query('', {}, { allOutputs: true }).a.rows[0].n;

  type Click = { at: Date; page: string; user?: { id: number }; 'a.b': boolean };
  const clicks: Click[] = [];
  const keys: [string, number | null, boolean] =
    session(clicks, { time: 'at', key: ['page', 'user.id', 'a.b'], gap: 1 })[0].key;
  const visit = liveWindows<Click>('session', { time: 'at', key: 'page', gap: 1 }).end().closed[0];
  const own: [Date, Click] = [visit.start, visit.rows[0]];
  const byPage = liveWindows('hop', { time: (click: Click) => click.at, key: 'page', size: 2, slide: 1 });
  const key: string = byPage.current()[0].key;
  liveWindows('session', { time: 'at', key: 'user', gap: 1 }).push(clicks);
  const position: number = liveWindows<Click>('jumping', { rows: 2 }).current()[0].start;
  // @ts-expect-error
  session(clicks, { time: 'at', key: 'usr.id', gap: 1 });
  // @ts-expect-error
  liveWindows<Click>('session', { time: 'at', size: 1 });`;

test("a script's type checks names and rows, and a row's type works as before", () => {
  checkTypes({
    'script.ts': typesOf('script.sql'),
    'sampled.ts': typesOf('undeclared.sql', 'clicks.csv'),
    'unsampled.ts': typesOf('undeclared.sql'),
    'nested.ts': typesOf('nested.sql'),
    'typed.mts': TYPED,
    'rows.mts': ROW_TYPES,
  });
});

test('a faulty script is an error, and gives no type', () => {
  assert.throws(() => typesOf('-e', 'SELECT FROM'), { status: 1, stdout: '' });
});
