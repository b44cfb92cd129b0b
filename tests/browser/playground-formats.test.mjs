// Choosing how an input's text is read, and opening gzipped files.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { documentIn } from '../support/links.mjs';
import { fragmentOf, scenarios } from '../support/playground.mjs';

const scenario = await scenarios();

const LOG = '10:00:01 up\n10:00:02 down';
const menu = (page, name) => page.getByRole('combobox', { name, exact: true });
const summary = (page, text) => page.locator('.detected strong', { hasText: text }).waitFor();

async function openFile(page, name, buffer) {
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: 'Open file' }).click(),
  ]);
  await chooser.setFiles({ name, buffer, mimeType: 'application/gzip' });
}

scenario(
  'a gzipped log is unpacked, and its format is chosen, kept in the link and undone',
  fragmentOf('SELECT * FROM t', ''),
  async (visit, page) => {
    await openFile(page, 't.log.gz', gzipSync(LOG).subarray(0, -2));
    await page.getByText('damaged or cut short').first().waitFor();
    await openFile(page, 't.log.gz', gzipSync(LOG));
    await page.locator('.rows', { hasText: 'use the format Lines' }).waitFor();

    await menu(page, 'Format').selectOption('Lines');
    await summary(page, 'Lines · 2 rows');
    await page.waitForURL(url => documentIn(url).inputs?.[0].format === 'lines');
    await page.reload();
    await summary(page, 'Lines · 2 rows');

    await menu(page, 'Format').selectOption('CSV');
    await summary(page, 'CSV · 1 row');
    await visit.click('Undo');
    await summary(page, 'Lines · 2 rows');
    assert.equal(await menu(page, 'Format').inputValue(), 'Lines');
  },
);

scenario('version 1: a file whose inputs have formats', '', async (visit, page) => {
  const sample = new URL('../stored/1-format-fields/saved.tumblehop.json', import.meta.url);
  await visit.drop({ 'saved.tumblehop.json': readFileSync(sample, 'utf8') });
  await page.getByRole('cell', { name: '7', exact: true }).waitFor();
  assert.equal(await menu(page, 'Delimiter').inputValue(), 'Colon');
  assert.equal(await menu(page, 'Header').inputValue(), 'No');

  await page.setViewportSize({ width: 360, height: 740 });
  await visit.settle();
  assert.ok(await page.locator('.detected').evaluate(it => it.scrollWidth <= it.clientWidth));
});
