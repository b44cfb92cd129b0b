// The Plan tab.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { documentIn } from '../support/links.mjs';
import { fragmentOf, scenarios } from '../support/playground.mjs';

const scenario = await scenarios();

scenario(
  'the plan says what grows, keeps names as text, fits a phone and is in the link',
  fragmentOf('SELECT "<i>k</i>", COUNT(*) AS n FROM t GROUP BY "<i>k</i>"', 'v,<i>k</i>\n1,a'),
  async (visit, page) => {
    await visit.click('Plan');
    assert.match((await visit.texts('.plan > li > strong')).at(-1), /^Output/);
    assert.notDeepEqual(await visit.texts('.plan .growth'), []);
    assert.match((await visit.texts('.plan'))[0], /<i>k<\/i>/);
    assert.equal(await page.locator('.plan i').count(), 0);
    await page.waitForURL(url => documentIn(url).tab === 'plan');

    await page.setViewportSize({ width: 360, height: 740 });
    await visit.settle();
    assert.ok(await page.locator('.plan').evaluate(list => list.scrollWidth <= list.clientWidth));
  },
);

scenario('version 1: a file that was saved on the Plan tab', '', async (visit, page) => {
  const sample = new URL('../stored/1-plan-tab/saved.tumblehop.json', import.meta.url);
  await visit.drop({ 'saved.tumblehop.json': readFileSync(sample, 'utf8') });
  await page.locator('.plan > li', { hasText: 'Output' }).waitFor();
});
