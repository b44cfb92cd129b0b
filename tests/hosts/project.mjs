// What the tests of hosts share.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { copyWithTarball, root } from '../support/folders.mjs';

/** What `exercise.js` gives. */
export const ANSWER = '3 7 23';

/** A copy of one of the projects here, outside the checkout, with the tarball installed. */
export function hostProject(name) {
  const project = copyWithTarball(`tests/hosts/${name}`);
  cpSync(join(root, 'tests/hosts/exercise.js'), join(project, 'exercise.js'));
  return project;
}

/** The title that a page sets when it is done. An error in the page fails at once. */
export async function titleOf(browser, address) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const failure = new Promise((_, reject) => page.on('pageerror', reject));
  const title = page.goto(address).then(() => page.locator('title').textContent());
  return Promise.race([failure, title]).finally(() => page.close());
}
