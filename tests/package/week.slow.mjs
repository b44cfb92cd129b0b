// A week at ten rows a second, with keys and text that never repeat, in flat memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from 'tumblehop';
import { collectUntil, watchMemories } from '../support/expect.mjs';

const wasmBytes = watchMemories();
const [START, DAY, MB] = [Date.UTC(2026, 2, 2), 86_400_000, 1 << 20];

const SCRIPT = `CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '5' SECOND, visitor TEXT, page TEXT);
  CREATE VIEW latest AS SELECT page FROM t KEEP 10 SECONDS;
  CREATE VIEW visits AS SELECT visitor, MAX(page) AS page, COUNT(*) AS n
    FROM TABLE(SESSION(TABLE t, DESCRIPTOR(ts), DESCRIPTOR(visitor), INTERVAL '30' SECOND))
    GROUP BY window_start, window_end, visitor;
  CREATE VIEW minutes AS SELECT window_start, COUNT(*) AS n FROM TUMBLE(t, ts, INTERVAL '1' MINUTE)
    GROUP BY window_start, window_end EMIT FINAL`;

for (const [name, options] of Object.entries({
  retain: { retain: '10 minutes' },
  'store: false': { store: false },
})) {
  test(`a week with ${name}`, async () => {
    const live = open(SCRIPT, {}, { clock: 'data', ...options });
    let counted = 0;
    live.subscribe(({ changes }) => {
      for (const { output, op, row } of changes) {
        if (output === 'minutes' && op === 'insert') counted += row.n;
      }
    });
    const days = [];
    for (let day = 0; day < 7; day++) {
      for (let ts = START + day * DAY; ts < START + (day + 1) * DAY; ts += 100) {
        live.insert('t', { ts, visitor: `visitor ${ts}`, page: `/article/${ts}` });
      }
      await collectUntil(() => true);
      days.push({ wasm: wasmBytes(), js: process.memoryUsage().heapUsed });
    }
    live.end();
    live.close();
    assert.equal(counted, (7 * DAY) / 100);
    // A leak of two bytes a row would be 8 MB. The dictionaries rise and fall by less.
    for (const heap of ['wasm', 'js']) {
      assert.ok(days[6][heap] - days[1][heap] < 8 * MB, JSON.stringify(days));
    }
  });
}
