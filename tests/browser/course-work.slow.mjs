// A learner's work in a lesson: what keeps it, what brings it back, and what is said of it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import {
  isTooWide,
  LESSONS,
  PHONE,
  press,
  readers,
  settled,
  typeScript,
} from '../support/reader.mjs';
import { accessibilityFaults } from '../support/site.mjs';

const { site, reading } = await readers();
const home = `${site}lessons/index.html`;

async function openTask(page, id) {
  await page.goto(`${home}#lesson=${id}`);
  await press(page, 'Skip the prediction');
  await page.locator('#task .results td').first().waitFor();
  await settled(page);
  return [page.locator('#task'), LESSONS.find(lesson => lesson.id === id).task];
}

const shows = (task, pane, text) => task.locator(`.${pane} .cm-content`).getByText(text).waitFor();

const stored = (page, text) =>
  page.waitForFunction(text => JSON.stringify(localStorage).includes(text), text);

reading('Start over and the solution can be undone, and edited rows are kept', async page => {
  const [task] = await openTask(page, '01-why-windows');
  await typeScript(task, "SELECT 'mine' FROM orders");
  await task.locator('.rows .cm-content').press('Control+End');
  await page.keyboard.insertText('\n2026-03-14 09:55,777');
  await stored(page, ',777');
  await page.reload();
  await shows(task, 'rows', '777');

  await press(task, 'Start over');
  await shows(task, 'script', 'takings');
  assert.doesNotMatch(await task.locator('.rows .cm-content').textContent(), /777/);
  await task.getByText('brings back what you had').waitFor();
  await page.keyboard.press('Control+z');
  await Promise.all([shows(task, 'script', 'mine'), shows(task, 'rows', '777')]);
  await task.getByText('brings back what you had').waitFor({ state: 'detached' });

  await press(task, 'Solution');
  await press(task, 'Put it in the editor');
  await Promise.all([shows(task, 'script', 'GROUP'), shows(task, 'rows', '777')]);
  await press(task, 'Check my script');
  await task.locator('.verdict.right').getByText('not your edits to them').waitFor();
  await press(task, 'Undo');
  await stored(page, 'mine');
  await page.reload();
  await shows(task, 'script', 'mine');
});

reading('two tabs on one task do not overwrite each other', async page => {
  const [task] = await openTask(page, '01-why-windows');
  const other = await page.context().newPage();
  const [otherTask] = await openTask(other, '01-why-windows');
  await typeScript(task, "SELECT 'first'");
  await shows(otherTask, 'script', 'first');
  await typeScript(otherTask, "SELECT 'second'");
  await shows(task, 'script', 'second');
  await press(task, 'Undo');
  await shows(otherTask, 'script', 'first');
});

reading('a verdict does not outlive the script that earned it', async page => {
  const [task, { solution }] = await openTask(page, '02-tumble');
  await press(task, 'Check my script');
  await task.getByText('your result lacks window_end').waitFor();
  await typeScript(task, solution);
  await task.getByText('changed the script since this check').waitFor();
  await press(task, 'Check my script');
  await task.locator('.verdict.right').waitFor();
  assert.equal(await task.getByText('changed the script since').count(), 0);
  await typeScript(task, solution.replace("'15'", "'16'"));
  await task.locator('.verdict').waitFor({ state: 'detached' });

  // The click on Start over comes in the same task, and so before the check can have ended.
  await typeScript(task, solution);
  await task.evaluate(task => {
    const buttons = [...task.querySelectorAll('button')];
    for (const name of ['Check my script', 'Start over'])
      buttons.find(button => button.textContent === name).click();
  });
  await task.getByText('Checking…').waitFor({ state: 'detached' });
  await settled(page);
  assert.equal(await task.locator('.verdict').count(), 0);
});

reading('a wrong check marks the cells that differ, and hides the solution', async page => {
  const [task, { solution }] = await openTask(page, '08-late-rows');
  await typeScript(task, solution.replace("'7'", "'3'"));
  await press(task, 'Check my script');
  await task.locator('mark').first().waitFor();
  // Five scans are from before 09:10, of which two are more than three minutes late.
  assert.deepEqual(await task.locator('mark').allTextContents(), ['3', '5']);

  for (const [id, secret] of [
    ['08-late-rows', /'7'|\b7 min/],
    ['03-offsets', /offset|'6'/i],
    ['11-jumping-by-time', /3 ROWS|PER \(/],
    ['13-choose-a-window', /SESSION|5 min/],
  ]) {
    if (!page.url().endsWith(id)) await openTask(page, id);
    await press(task, 'Check my script');
    const comparison = page.locator('#task > .stage').last().locator('.playground');
    await comparison.locator('.title', { hasText: 'B: what is wanted' }).waitFor();
    assert.doesNotMatch(await comparison.innerHTML(), secret);
  }
});

reading(
  'on a phone the feedback fits, and controls suit a finger',
  async page => {
    const [task, { solution }] = await openTask(page, '02-tumble');
    await typeScript(task, solution.replace("'15'", "'10'"));
    await press(task, 'Check my script');
    await task.locator('mark').first().waitFor();
    const overflows = await task
      .locator('.beside .scrolls')
      .evaluateAll(tables => tables.map(table => table.scrollWidth > table.clientWidth));
    assert.deepEqual([...overflows, await isTooWide(page)], [false, false, false]);
    const small = await page
      .locator('.choices button, .actions > :is(a, button), .neighbours a')
      .evaluateAll(all =>
        all.filter(it => it.checkVisibility() && it.offsetHeight < 40).map(it => it.textContent),
      );
    assert.deepEqual(small, []);
    await settled(page);
    assert.deepEqual(await accessibilityFaults(page), []);
  },
  PHONE,
);

reading('stored rows, a second script, a fingerprint and match-names still open', async page => {
  const sample = new URL('../stored/1-more-lesson-fields/browser.json', import.meta.url);
  await page.goto(home);
  await page.evaluate(
    stored => void Object.assign(localStorage, stored.localStorage),
    JSON.parse(readFileSync(sample, 'utf8')),
  );
  const task = page.locator('#task');
  await page.goto(`${home}#lesson=02-tumble`);
  await Promise.all([shows(task, 'script', 'my try'), shows(task, 'rows', '23:59')]);
  await task.locator('.script').getByRole('button', { name: /\bB\b/ }).first().click();
  await shows(task, 'script', 'my other try');

  await page.goto(`${home}#lesson=file:goals.md`);
  await page.getByText('Not A. It is B.').waitFor();
  await press(task, 'Check my script');
  await task.locator('mark').first().waitFor();
  assert.deepEqual(await task.locator('mark').allTextContents(), ['40', '12', '12', '40']);
});
