// The editors: pasting, errors, completion, files, inputs, the generator, and long or runaway work.
import assert from 'node:assert/strict';
import { fragmentOf, ROWS, scenarios, TUMBLE } from '../support/playground.mjs';

const scenario = await scenarios();
const start = fragmentOf(TUMBLE, ROWS);

scenario('it opens on an example, and draws pasted rows under an edited query', '', async visit => {
  assert.ok((await visit.drawn('.bar')).length > 0);
  await visit.paste(
    visit.rows,
    'taken\tdock\tfare\r\n09:00\tx\t1\r\n09:09\tx\t2\r\n09:31\ty\t3\r\n',
  );
  assert.deepEqual(await visit.drawn('.bar'), ['x [09:00, 09:10)', 'y [09:30, 09:40)']);
  assert.match(
    (await visit.texts('.detected p'))[0],
    /3 rows.*taken TIMESTAMP.*dock VARCHAR.*fare BIGINT/,
  );

  await visit.paste(
    visit.script,
    "SELECT * FROM TABLE(SESSION(TABLE rentals, DESCRIPTOR(taken), INTERVAL '15' MINUTE))",
  );
  assert.deepEqual(await visit.drawn('.bar'), ['[09:00, 09:24)', '[09:31, 09:46)']);
});

scenario(
  'an error is underlined with its hint, and the last good picture stays',
  start,
  async (visit, page) => {
    const windows = await visit.drawn('.bar');
    await visit.paste(visit.script, TUMBLE.replace('k, window_start, C', "'😀', window_strat, C"));
    assert.deepEqual(await visit.texts('.script .cm-lintRange-error'), ['window_strat']);
    assert.match((await visit.texts('.script .problems'))[0], /window_strat.*window_start/);
    assert.deepEqual(await visit.drawn('.bar'), windows);
    await page.locator('.cm-lintRange-error').hover();
    assert.match(await page.locator('.cm-diagnostic').textContent(), /window_start/);

    await visit.press('Control+z');
    await visit.paste(visit.rows, ROWS.replace('10:07', '10:77'));
    assert.match((await visit.texts('.rows .cm-lintRange-error'))[0], /10:77/);
    assert.match((await visit.texts('.rows .problems'))[0], /line 4/);
  },
);

scenario(
  'keywords are coloured, and they, functions and columns complete',
  fragmentOf('', 'temperature\n1'),
  async (visit, page) => {
    await visit.script.focus();
    for (const [typed, word] of [
      ['SELE', 'SELECT'],
      [' COALE', 'COALESCE'],
      ['(tempe', 'temperature'],
    ]) {
      await page.keyboard.type(typed);
      await page.getByRole('option', { name: word }).first().click();
    }
    await page.keyboard.type(', 0) FROM t');
    await visit.settle();
    assert.equal(await visit.text(visit.script), 'SELECT COALESCE(temperature, 0) FROM t');
    assert.deepEqual(await visit.texts('.tok-keyword'), ['SELECT', 'FROM']);
    assert.deepEqual(await visit.table(), ['+ 1']);
  },
);

scenario('rows that the query does not fit are offered one that does', start, async visit => {
  await visit.paste(
    visit.rows,
    '[{"when":"2026-05-01T10:00Z","city":"Oslo","mm":2},{"when":"2026-05-01T10:00:30Z","city":"Oslo","mm":3}]',
  );
  await visit.click('Write one that does');
  assert.match(await visit.text(visit.script), /SUM\(mm\)[^]*DESCRIPTOR\("when"\)/);
  assert.equal((await visit.drawn('.dot')).length, 2);
  assert.deepEqual(await visit.texts('.problems'), []);
});

scenario(
  'a file that is not Unicode is read as Windows-1252, with a notice',
  start,
  async (visit, page) => {
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      visit.click('Open file'),
    ]);
    const buffer = Buffer.from('ts,k\n11:00,\x80\xfc\n', 'latin1');
    await chooser.setFiles({ name: 'old.csv', mimeType: 'text/csv', buffer });
    await page.locator('.lane .name:text-is("€ü")').waitFor();
    await page.getByText('old.csv was read as Windows-1252').waitFor();
  },
);

scenario('files are opened and dropped, as inputs and for adapters', start, async (visit, page) => {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), visit.click('Open file')]);
  await chooser.setFiles({
    name: 'export.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from('\ufeffts,k\r\n11:00,ü\r\n', 'utf16le'),
  });
  await page.locator('.lane .name:text-is("ü")').waitFor();

  await visit.drop({
    'run.ccl': `CREATE INPUT WINDOW w SCHEMA (id integer) PRIMARY KEY (id);
      SELECT id, name FROM w KEEP EVERY 2 ROWS JOIN names USING (id);
      ATTACH INPUT ADAPTER a TYPE xml_in TO w PROPERTIES dir = '../data', file = 'w.xml', blockSize = 3;`,
    'w.xml': '<w id="1"/>\n<w id="2"/>\n<w id="3"/>',
    'names.csv': 'id,name\n3,three',
  });
  await page.getByRole('cell', { name: 'three' }).waitFor();
  assert.deepEqual(await visit.texts('.rows .choice'), ['t', 'w.xml', 'names']);
  assert.equal(
    await page.getByRole('slider', { name: 'Step' }).getAttribute('max'),
    '2',
    'the name, and one block',
  );
});

scenario(
  'inputs are added, renamed and removed',
  fragmentOf('SELECT * FROM other', ROWS),
  async (visit, page) => {
    await visit.click('Add an input');
    await visit.paste(visit.rows, 'n\n42');
    await page.getByLabel("Input's name").fill('other');
    await visit.press('Enter');
    assert.match((await visit.table())[0], /42$/);
    await visit.click('Remove this input');
    assert.deepEqual(await visit.texts('.rows .choice'), ['t']);
    await visit.click('Undo');
    assert.equal(await visit.text(visit.rows), 'n\n42');
  },
);

async function generate(visit, fields) {
  await visit.click('Generate');
  for (const [label, value] of Object.entries(fields))
    await visit.page.getByRole('spinbutton', { name: label, exact: true }).fill(String(value));
  await visit.click('Generate rows');
}

scenario('the generator makes seeded rows that fit the query', start, async visit => {
  await generate(visit, { Rows: 12, Keys: 2, Seed: 5 });
  const first = await visit.text(visit.rows);
  assert.equal((await visit.drawn('.dot')).length, 12);
  assert.equal((await visit.texts('.lane .name')).length, 2);
  await generate(visit, { Seed: 6 });
  assert.notEqual(await visit.text(visit.rows), first);
  await generate(visit, { Seed: 5 });
  assert.equal(await visit.text(visit.rows), first);
});

scenario(
  '100,000 rows are drawn as density, and their table and lanes are paged',
  fragmentOf(TUMBLE.replace('COUNT(*) AS n', 'ts').replace(/GROUP.*/, ''), ROWS),
  async (visit, page) => {
    await generate(visit, { Rows: 100_000, 'Rows a minute': 60 });
    assert.ok((await visit.drawn('.density')).length > 0);
    assert.ok((await page.locator('*').count()) < 2500);
    await page
      .locator('.scroller')
      .evaluate(scroller => scroller.scrollTo(0, scroller.scrollHeight));
    await page.locator('tr[aria-rowindex="100001"]').waitFor();

    await visit.paste(visit.script, TUMBLE);
    await generate(visit, { Rows: 300, Keys: 10 });
    await visit.click('More lanes');
    assert.equal((await visit.texts('.lane .name')).length, 2);
  },
);

scenario(
  'a runaway script shows progress and is stopped, and the text is kept',
  start,
  async (visit, page) => {
    const runaway = 'SELECT COUNT(*) FROM t a JOIN t b ON a.k || b.k = b.k JOIN t c ON c.k < a.k';
    await generate(visit, { Rows: 20_000 });
    const write = async script => {
      await visit.script.focus();
      await page.keyboard.press('Control+a');
      await page.keyboard.insertText(script);
    };
    await write(runaway);
    await page.getByRole('progressbar').waitFor();
    await visit.click('Stop');
    assert.match((await visit.texts('.status'))[0], /Stopped/);
    assert.equal(await visit.text(visit.script), runaway);

    // An edit takes over from a runaway without Stop.
    await page.getByRole('button', { name: 'Run again' }).click();
    await write('SELECT COUNT(*) FROM t');
    await visit.settle();
    assert.deepEqual(await visit.table(), ['~ 20000']);
  },
);

scenario(
  "zones come from the browser's Intl",
  fragmentOf("SELECT ts AT TIME ZONE 'Asia/Kolkata' FROM t", 'ts\n2026-01-01 00:00'),
  async visit => {
    assert.deepEqual(await visit.table(), ['+ 2026-01-01 05:30:00']);
  },
);

scenario(
  'a failure in the worker is survived, with the text intact',
  start,
  async (visit, page) => {
    await page.evaluate(() => {
      const { prototype } = globalThis.Worker;
      const send = prototype.postMessage;
      prototype.postMessage = function (message) {
        prototype.postMessage = send;
        this.postMessage({ ...message, bytes: new Uint8Array() });
      };
    });
    await visit.click('Step back');
    assert.match((await visit.texts('.status'))[0], /engine failed/);
    await visit.click('Run again');
    assert.equal(await visit.text(visit.script), TUMBLE);
    assert.equal(await visit.text(visit.rows), ROWS);
    assert.deepEqual(await visit.texts('.position'), ['row 3 of 4']);
  },
);

scenario(
  'megabytes are pasted whole, edited at either end, and undone',
  fragmentOf('SELECT COUNT(*), SUM(n) FROM t', 'note,n\na,1'),
  async (visit, page) => {
    await visit.paste(visit.rows, `note,n${`\n${'é😀'.repeat(500)},1`.repeat(1000)}`);
    await page.locator('.detected').getByText('1,000 rows').waitFor();
    await visit.press('5');
    assert.deepEqual(await visit.table(), ['~ 1000 1014']);
    await visit.click('Undo');
    await visit.rows.focus();
    await visit.press('Control+Home', 'End', 'Enter', 'b', ',', '7');
    assert.deepEqual(await visit.table(), ['~ 1001 1007']);
  },
);
