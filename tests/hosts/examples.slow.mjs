// The example apps, with the tarball installed, in a real Chromium.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { copyWithTarball, runIn } from '../support/folders.mjs';
import { accessibilityFaults, launch, serve } from '../support/site.mjs';

const browser = await launch();
after(() => browser.close());

async function newPage(context) {
  const [page, errors] = [await browser.newPage({ timezoneId: 'UTC', locale: 'en-GB' }), []];
  page.on('pageerror', error => errors.push(error));
  context.after(() => assert.deepEqual(errors, []));
  return page;
}

test('the market dashboard', async context => {
  const project = copyWithTarball('examples/market');
  runIn(project, 'npm', 'run', 'build');
  const page = await newPage(context);
  await page.clock.install({ time: '2026-03-04T10:00Z' });
  await page.goto(await serve(join(project, 'dist'), '/'));

  const birch = page.getByRole('button', { name: /BIRCH/ });
  await birch.click();
  await page.getByRole('img', { name: 'The price of BIRCH' }).waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);

  await page.clock.pauseAt('2026-03-04T10:05Z');
  const sizes = [];
  for (let tick = 0; tick < 30; tick++) {
    await page.clock.runFor(200);
    sizes.push(await page.locator('tbody tr').count());
  }
  assert.deepEqual([Math.min(...sizes), Math.max(...sizes)], [1, 10]);
  assert.equal(await page.locator('.candle').count(), 180 / 5);
  assert.ok((await page.locator('.average').getAttribute('points')).split(' ').length >= 35);
  const [time, price] = await page.locator('tbody tr').last().locator('td').allTextContents();
  assert.match(time, /^10:05:0[56]$/);
  assert.equal(await birch.locator('strong').textContent(), price);

  // Prices are random, so the same candles can only have come from the snapshot.
  const candles = () => page.locator('.candle').evaluateAll(all => all.map(it => it.outerHTML));
  const before = await candles();
  await page.evaluate(async () => {
    document.dispatchEvent(new Event('visibilitychange'));
    // A read waits for the write before it.
    const done = request =>
      new Promise(resolve => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open('market'));
    await done(database.transaction('snapshots').objectStore('snapshots').count());
  });
  await page.reload();
  await birch.click();
  await page.getByRole('img', { name: 'The price of BIRCH' }).waitFor();
  assert.deepEqual(await candles(), before);
});

test('the click log', async context => {
  const page = await newPage(context);
  await page.goto(await serve(copyWithTarball('examples/sessions')));
  await page.getByText('280 clicks by 10 visitors').waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);

  const drop = async text => {
    const dataTransfer = await page.evaluateHandle(text => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], 'log.csv'));
      return transfer;
    }, text);
    await page.dispatchEvent('#drop', 'drop', { dataTransfer });
  };
  await drop('page;user;at\n/;<b>ann;10:00\n/;bob;10:05\n/a;<b>ann;10:20\n/b;<b>ann;11:00\n');
  await page.getByText('4 clicks by 2 visitors make 3 sessions').waitFor();
  assert.deepEqual(await page.locator('.name').allTextContents(), ['<b>ann', 'bob']);

  await page.getByRole('slider').fill('20');
  await page.getByText('make 4 sessions').waitFor();
  assert.equal(await page.locator('.session').count(), 4);

  await drop('user,page\nann,/\n');
  await page.getByRole('alert').getByText('needs a column of times').waitFor();
  assert.equal(await page.locator('.session').count(), 4);
});
