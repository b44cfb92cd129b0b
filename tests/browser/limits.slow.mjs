// Limits in Chromium: the playground's errors, and links that unpack to gigabytes.
import assert from 'node:assert/strict';
import { constants, deflateRawSync } from 'node:zlib';
import { chain, list, RUNAWAYS, twice } from '../limits/hostile.mjs';
import { fragmentOf, scenarios } from '../support/playground.mjs';

const scenario = await scenarios();

scenario('a limit is named, with no option that the playground lacks', '', async (visit, page) => {
  const rows = `n,ts\n${list(2000, n => `${n},10:00`, '\n')}`;
  for (const [script, pattern] of [
    ["SELECT * FROM HOP(t, ts, INTERVAL '0.001' SECOND, INTERVAL '1' DAY)", /limit is 100000/],
    [RUNAWAYS['a cross join'][1], /limit of 1000000\./],
    [RUNAWAYS.LPAD[1], /more memory than its limit/],
    ["SELECT REPEAT('x', 10000000) FROM t", /768 MiB that can be shown/],
    [chain(60, 'SELECT n FROM t', twice), /limit of 100,000/],
  ]) {
    await visit.go(fragmentOf(script, rows));
    const shown = await page.locator('.playground').innerText();
    assert.match(shown, pattern);
    assert.doesNotMatch(shown, /raise/);
  }
});

scenario('a link that unpacks to over a gigabyte is refused', '', async visit => {
  // A block that ends in a full flush stands alone, so it can be repeated.
  const megabyte = deflateRawSync(Buffer.alloc(1 << 20), { finishFlush: constants.Z_FULL_FLUSH });
  const packed = Buffer.concat([Buffer.of(0x78, 0x9c), ...Array(1400).fill(megabyte)]);
  await visit.go(`1.${packed.toString('base64url')}`);
  assert.match((await visit.texts('#message'))[0], /more than 8 MB/);
});
