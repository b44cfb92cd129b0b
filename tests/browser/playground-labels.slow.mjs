// What the picture and its controls say about people's own rows.
import assert from 'node:assert/strict';
import { fragmentOf, ROWS, scenarios, TUMBLE } from '../support/playground.mjs';

const scenario = await scenarios();
const SESSIONS = "TABLE(SESSION(TABLE t, DESCRIPTOR(ts), DESCRIPTOR(k), INTERVAL '5' MINUTE))";
const KEEP = 'SELECT k FROM t KEEP 2 ROWS';

scenario(
  'a WHERE on the key narrows the picture of sessions',
  fragmentOf(`SELECT * FROM ${SESSIONS} WHERE k = 'b'`, ROWS),
  async visit => assert.deepEqual(await visit.texts('.lane .name'), ['b']),
);

scenario(
  'panels and sliders have names that tell them apart',
  fragmentOf(`${KEEP}\nUNION ALL\n${KEEP}`, ROWS),
  async (_visit, page) => {
    for (const line of [1, 3]) {
      await page.getByText(`line ${line}: KEEP 2 ROWS`).first().waitFor();
      await page.getByText(`rows (line ${line})`).first().waitFor();
    }
  },
);

scenario(
  'the axis names its first day, and a midnight bound has its time',
  fragmentOf(TUMBLE, 'k,ts\na,2026-03-04 23:55\na,2026-03-05 00:05\na,2026-03-09 12:00'),
  async (_visit, page) => {
    await page.getByText('from 2026-03-04').first().waitFor();
    assert.match(await page.content(), /2026-03-04 23:50, 2026-03-05 00:00\)/);
  },
);

scenario(
  'the offer of a query lasts as long as the errors do',
  fragmentOf(TUMBLE, 'at,who\n10:00,x'),
  async (visit, page) => {
    const offer = page.getByRole('button', { name: /Write one/ });
    await visit.paste(visit.script, 'SELEC');
    assert.equal(await offer.count(), 1);
    await visit.paste(visit.script, 'SELECT who FROM t');
    assert.equal(await offer.count(), 0);
  },
);

const groupedWhere = condition => `SELECT window_start, COUNT(*) AS n
  FROM TUMBLE((SELECT * FROM t WHERE ${condition}), ts, INTERVAL '10' MINUTE)
  GROUP BY window_start, window_end`;

scenario(
  'Compare marks bars that hold as many rows, but other ones',
  fragmentOf(groupedWhere("k = 'a'"), 'ts,k\n10:01,a\n10:04,b\n', {
    compare: groupedWhere("k = 'b'"),
  }),
  async (_visit, page) => assert.equal(await page.locator('.bar.differs').count(), 2),
);
