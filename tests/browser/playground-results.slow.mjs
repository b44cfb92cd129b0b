// What the result says, when it is current, and that its exports say the same.
import assert from 'node:assert/strict';
import { query } from 'tumblehop';
import { fragmentOf, ROWS, scenarios, TUMBLE } from '../support/playground.mjs';

const scenario = await scenarios();

scenario(
  'a step shows its changes and explains their signs, and the end shows only the result',
  fragmentOf('SELECT k, COUNT(*) FROM t KEEP 2 ROWS GROUP BY k', 'k\na\nb\nb\na\na', { step: 3 }),
  async visit => {
    assert.deepEqual(await visit.table(), ['− a 1', '~ b 2']);
    assert.deepEqual(await visit.texts('tbody del'), ['1']);
    assert.deepEqual(await visit.texts('.legend'), ['~ changed, − removed by this step']);
    await visit.click('To the end');
    assert.deepEqual(await visit.table(), ['~ a 2']);
    assert.deepEqual(await visit.texts('tbody del'), []);
  },
);

scenario(
  'during an error the old result says so, and a message goes with its cause',
  fragmentOf(TUMBLE, ROWS),
  async (visit, page) => {
    await visit.paste(visit.script, 'SELEC');
    assert.match((await visit.texts('.results'))[0], /Out of date/);
    assert.doesNotMatch(await visit.sentence(), /Row 4/);
    await visit.press('Control+z');
    assert.doesNotMatch((await visit.texts('.results'))[0], /Out of date/);
    assert.match(await visit.sentence(), /Row 4/);

    await visit.click('Add an input');
    const name = page.getByLabel("Input's name");
    await name.fill('t');
    await visit.press('Enter');
    assert.match((await visit.texts('.status'))[0], /named t already/);
    assert.equal(await name.inputValue(), 'rows');
    await visit.click('t');
    assert.deepEqual(await visit.texts('.status p'), []);
  },
);

scenario(
  'Compare counts copies, and pairs columns by name and numbers by value',
  fragmentOf('SELECT k, 4 AS n FROM t', ROWS, {
    compare: 'SELECT 4e0 AS n, k FROM t UNION ALL SELECT 4e0, k FROM t',
  }),
  async visit => {
    assert.deepEqual(await visit.texts('.footnote'), ['B gives all of these, and 4 more.']);
    await visit.click('Query B');
    assert.equal((await visit.table()).filter(row => row.includes('≠')).length, 4);
  },
);

const EVERY_TYPE = `SELECT n, -n AS minus, n + 1 AS next, n - 1 AS previous, n > 0 AS truth, NULLIF(n, n) AS nothing,
  CAST(n AS DECIMAL(30, 2)) AS wide, 1.50 AS price, n / 3e0 AS third, 1e300 AS huge,
  CAST('NaN' AS DOUBLE) AS nan, CAST('-Infinity' AS DOUBLE) AS least, '<"é' AS text,
  ts, CAST(ts AS DATE) AS date, ts - TIMESTAMP '2026-01-01' AS length, INTERVAL '14' MONTH AS months
FROM t`;
const EDGES = `n,ts
9007199254740992,2026-03-04 10:00
9223372036854775806,1969-12-31 23:59:59.25
1,2026-03-04 10:00:00.000001`;

scenario(
  "the JSON export is the package's toJSON, for every type",
  fragmentOf(EVERY_TYPE, EDGES),
  async visit => {
    await visit.click('Export');
    const exported = JSON.parse(await visit.download(() => visit.click('Result as JSON')));
    assert.deepEqual(exported, query(EVERY_TYPE, { t: EDGES }, { timestamps: 'iso' }).toJSON());
    assert.deepEqual([exported[0].n, exported[0].next], [2 ** 53, '9007199254740993']);
  },
);
