// Drives the docs, embeds and lessons as a reader does.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { DIST, root } from './folders.mjs';
import { launch, serve } from './site.mjs';
import { fromSite } from './source.mjs';

export { DIST };
export const PHONE = { viewport: { width: 375, height: 740 }, colorScheme: 'dark' };

const [{ readLessons }, { parseLesson }] = await Promise.all(
  ['course/build.ts', 'course/lesson.ts'].map(fromSite),
);
export const LESSONS = Object.entries(readLessons()).map(([id, markdown]) => ({
  id,
  ...parseLesson(markdown),
}));

/** Gives the site's address, and a `reading(name, body, options)` that fails on an error in the page or a request off loopback. */
export async function readers() {
  const [site, browser] = await Promise.all([serve(DIST), launch()]);
  after(() => browser.close());
  const reading = (name, body, options) =>
    test(name, async () => {
      const context = await browser.newContext({
        viewport: { width: 1280, height: 900 },
        ...options,
      });
      const faults = [];
      const isAllowed = url =>
        (options?.offline ? /^(file|data|blob):/ : /^((blob:)?http:\/\/127\.0\.0\.1:|data:)/).test(
          url,
        );
      context.setDefaultTimeout(60_000);
      context.on('weberror', error => faults.push(error.error().message));
      context.on('request', request => isAllowed(request.url()) || faults.push(request.url()));
      await body(await context.newPage());
      await context.close();
      assert.deepEqual(faults, []);
    });
  return { site, reading };
}

export function press(scope, name) {
  return scope.getByRole('button', { name, exact: true }).click();
}

export async function typeScript(scope, script) {
  const editor = scope.locator('.script .cm-content');
  await editor.focus();
  await editor.press('Control+a');
  await editor.page().keyboard.insertText(script);
}

/** Waits until every playground that has started has its answer. */
export async function settled(page) {
  await page.locator('.playground').first().waitFor();
  await page.locator('.playground[data-busy="true"]').first().waitFor({ state: 'detached' });
}

export function isTooWide(page) {
  return page.evaluate('document.documentElement.scrollWidth > innerWidth');
}

/** Answers the open lesson's prediction, and types and checks its solution. */
export async function finish(page, { title, prediction, task }) {
  await page.getByRole('heading', { name: title, level: 1 }).waitFor();
  await page.locator('.choices button').nth(prediction.answer).click();
  await page.locator('#prediction .verdict.right').waitFor();
  await typeScript(page.locator('#task'), task.solution);
  await press(page, 'Check my script');
  assert.match(await page.locator('#task [role=status] .verdict').textContent(), /^Right/, title);
}

/** From the list of lessons, through each by its onward link, and back to the list. */
export async function takeCourse(page) {
  await page.locator('#lessons a').first().click();
  for (const lesson of LESSONS) {
    await finish(page, lesson);
    await page.locator('#task .verdict.right > a').click();
  }
  assert.equal(await page.textContent('#solved'), `${LESSONS.length} of ${LESSONS.length} done`);
}

/** The lesson that the teacher's guide gives as its example. */
export const GUIDE_LESSON = /^````markdown\n(.*?)^````/ms.exec(
  readFileSync(join(root, 'docs/teaching.md'), 'utf8'),
)[1];
