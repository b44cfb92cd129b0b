// Playback, sentences, linked highlighting, direct manipulation, the other views and comparing.
import assert from 'node:assert/strict';
import { fragmentOf, ROWS, scenarios, TUMBLE } from '../support/playground.mjs';

const scenario = await scenarios();
const start = fragmentOf(TUMBLE, ROWS);

scenario('playback steps, scrubs and plays, by mouse and keyboard', start, async (visit, page) => {
  await visit.click('To the start');
  assert.deepEqual(await visit.drawn('.bar'), []);
  assert.equal((await visit.drawn('.dot.future')).length, 4);
  await visit.click('Step forward');
  assert.match(await visit.sentence(), /Row 1 \(a, 10:01\) falls in \[10:00, 10:10\)/);
  assert.deepEqual(await visit.table(), ['+ a 10:00 1']);

  await page.getByRole('slider', { name: 'Step' }).fill('3');
  await visit.settle();
  assert.deepEqual(await visit.table(), ['~ a 10:00 2', 'b 10:00 1']);
  assert.deepEqual(await visit.texts('.row-current'), ['10:07,a']);
  assert.deepEqual(await visit.texts('.row-future'), ['10:25,a']);

  await page.getByRole('application').focus();
  await visit.press('ArrowLeft');
  assert.deepEqual(await visit.texts('.position'), ['row 2 of 4']);
  await visit.press('Space');
  await page.getByText('row 4 of 4').waitFor();
  await visit.click('Play');
  await visit.click('Pause');
  assert.notDeepEqual(await visit.texts('.position'), ['row 4 of 4']);
});

scenario(
  'the watermark moves, and a late row is marked and listed',
  'example=watermark',
  async visit => {
    await visit.click('To the end');
    await visit.click('Step back');
    // The newest row is at 11:33, and the lateness is 5 minutes.
    assert.deepEqual(await visit.texts('.picture .watermark text'), ['watermark 11:28']);
    assert.deepEqual((await visit.drawn('.dot.refused')).sort(), [
      'row 10 at 11:27',
      'row 6 at 11:09',
      'row 8 at 11:16',
    ]);
    assert.ok((await visit.drawn('.bar.final')).every(window => /11:[12]0\)$/.test(window)));
    await visit.click('Rejected (3)');
    assert.match((await visit.table())[0], /^row 6 late 11:09, south/);

    await visit.click('Against arrival');
    const stairs = await visit.page.locator('.stairs').getAttribute('d');
    assert.equal(stairs.match(/H/g).length, 6, 'a stair for each row that is the newest so far');
    assert.ok(
      (await visit.dot(6)).y > (await visit.dot(5)).y &&
        (await visit.dot(6)).x < (await visit.dot(5)).x,
    );
  },
);

scenario('the clock runs on past the last row', 'example=jumping-time', async (visit, page) => {
  assert.equal((await visit.table(':not(.deleted)')).length, 2);
  await page.getByLabel('Run the clock on').check();
  await visit.settle();
  assert.match(await visit.sentence(), /clock reaches 16 s.*rows 6 and 7 leave/);
  assert.deepEqual(await visit.table(':not(.deleted)'), []);
  assert.equal(await page.locator('.picture .jump').count(), 3);
});

scenario(
  'a line, its dot, its window and its result light each other up',
  start,
  async (visit, page) => {
    const lit = async () => {
      await visit.settle();
      const parts = [
        visit.texts('.row-linked'),
        visit.drawn('.dot.linked'),
        visit.drawn('.bar.linked'),
        visit.table('.linked'),
      ];
      return (await Promise.all(parts)).flat();
    };
    for (const source of [
      '.rows .cm-line:has-text("10:04")',
      '.dot.colour1 .body',
      'g.bar.colour1',
      'tbody tr:has-text("b")',
    ]) {
      await page.mouse.move(0, 0);
      assert.deepEqual(await lit(), []);
      await page.locator(source).hover();
      assert.deepEqual(
        await lit(),
        ['10:04,b', 'row 2 at 10:04', 'b [10:00, 10:10)', 'b 10:00 1'],
        source,
      );
    }
    await page.locator('g.bar.colour0').first().click();
    await visit.settle();
    assert.match(await visit.sentence(), /window \[10:00, 10:10\) holds rows 1 and 3/);
  },
);

scenario('a row is dragged, added and deleted, and each is undone', start, async (visit, page) => {
  const [first, third, last] = [await visit.dot(1), await visit.dot(3), await visit.dot(4)];
  const xOf = minute => first.x + ((last.x - first.x) * (minute - 1)) / 24;
  await page.mouse.move(third.x, third.y);
  await page.mouse.down();
  await page.mouse.move(xOf(14), third.y, { steps: 8 });
  await page.mouse.up();
  await visit.settle();
  const dragged = ROWS.replace('10:07', '10:14');
  assert.equal(await visit.text(visit.rows), dragged);
  assert.ok((await visit.drawn('.bar')).includes('a [10:10, 10:20)'));

  await page.mouse.dblclick(xOf(18), (await visit.dot(2)).y);
  await visit.settle();
  assert.equal(await visit.text(visit.rows), `${dragged}10:18,b\n`);
  await page.mouse.click(first.x, first.y);
  await visit.settle();
  await visit.press('Delete');
  assert.equal(await visit.text(visit.rows), `${dragged.replace('10:01,a\n', '')}10:18,b\n`);

  await visit.press('Control+z', 'Control+z');
  assert.equal(await visit.text(visit.rows), dragged);
  await visit.click('Undo');
  assert.equal(await visit.text(visit.rows), ROWS);
});

scenario('rows are selected, moved and copied by keyboard alone', start, async (visit, page) => {
  for (let presses = 0; !(await page.locator('.stage:focus').count()); presses++) {
    assert.ok(presses < 40, 'Tab never reaches the picture');
    await page.keyboard.press('Tab');
  }
  await visit.press('ArrowDown', 'ArrowDown');
  assert.match(await visit.sentence(), /^Row 2/);
  await visit.press('Shift+ArrowRight', 'd');
  const [, , moved, copy] = (await visit.text(visit.rows)).split('\n');
  assert.ok(moved > '10:04' && moved < '10:06' && moved !== '10:04,b', moved);
  assert.equal(copy, moved);
});

scenario('a slider edits the script, and is undone', start, async (visit, page) => {
  await page.getByRole('slider', { name: 'size' }).focus();
  await visit.press('ArrowRight');
  assert.equal(await visit.text(visit.script), TUMBLE.replace("'10'", "'12'"));
  assert.equal((await visit.drawn('.bar'))[0], 'a [10:00, 10:12)');
  await visit.press('Control+z');
  assert.equal(await visit.text(visit.script), TUMBLE);
});

scenario(
  'the picture zooms from years to milliseconds, pans and fits',
  fragmentOf(TUMBLE, 'ts,k\n2019-01-01,a\n2026-01-01,a'),
  async (visit, page) => {
    const fitted = await visit.texts('.tick');
    assert.ok(fitted.includes('2020') && fitted.includes('2025'), fitted);
    await page.getByRole('application').focus();
    for (let presses = 0; presses < 48; presses++) await page.keyboard.press('+');
    await visit.settle();
    const close = await visit.texts('.tick');
    assert.match(close.join(), /\d\d:\d\d:\d\d\.\d/);

    const box = await page.locator('.stage').boundingBox();
    await page.mouse.move(box.x + 500, box.y + 40);
    await page.mouse.down();
    await page.mouse.move(box.x + 200, box.y + 40, { steps: 3 });
    await page.mouse.up();
    await visit.settle();
    assert.ok((await visit.texts('.tick'))[0] > close[0]);
    await visit.click('Fit');
    assert.deepEqual(await visit.texts('.tick'), fitted);
  },
);

scenario(
  'aggregates label their bars, and can be charted or listed as changes',
  start,
  async (visit, page) => {
    assert.deepEqual(await visit.texts('g.bar .label'), ['n 2', 'n 1', 'n 1']);
    await visit.click('Changes');
    assert.deepEqual(await visit.table(), [
      '+ row 1 a 10:00 1',
      '+ row 2 b 10:00 1',
      '~ row 3 a 10:00 2',
      '+ row 4 a 10:20 1',
    ]);
    await visit.click('Chart');
    await page.locator('.chart .dot .body').first().hover();
    await visit.settle();
    assert.deepEqual(await visit.texts('.chart .dot title'), [
      'a, 10:00, 2',
      'a, 10:20, 1',
      'b, 10:00, 1',
    ]);
    assert.deepEqual(await visit.drawn('.bar.linked'), ['a [10:00, 10:10)']);
  },
);

scenario(
  'NULL keys have a lane, and rows with no time are listed',
  'example=nulls',
  async visit => {
    assert.deepEqual(await visit.texts('.lane .name'), ['Ada', 'NULL']);
    assert.ok((await visit.texts('.picture .note')).includes('No time, so in no window: row 4'));
  },
);

scenario(
  'each window of a script is drawn, and each output can be shown',
  'example=adapter',
  async (visit, page) => {
    assert.deepEqual(await visit.texts('.picture .title'), [
      'ByCount: KEEP EVERY 3 ROWS',
      'ByTime: KEEP EVERY 2 SECONDS',
    ]);
    await visit.click('Step back');
    await visit.click('Step back');
    await page.getByLabel('Output').selectOption({ label: 'ByCount' });
    await visit.settle();
    assert.deepEqual(
      (await visit.table()).map(row => row[0]),
      ['4', '5', '6'],
    );
  },
);

scenario(
  'two scripts are compared on one axis, with their differences marked',
  start,
  async (visit, page) => {
    await visit.click('Compare');
    assert.deepEqual(await visit.drawn('.differs'), []);
    await visit.paste(
      visit.script,
      TUMBLE.replace('TUMBLE', 'HOP').replace('INTERVAL', "INTERVAL '5' MINUTE, INTERVAL"),
    );
    const onlyInHop = [
      'a [09:55, 10:05)',
      'a [10:05, 10:15)',
      'a [10:25, 10:35)',
      'b [09:55, 10:05)',
    ];
    assert.deepEqual(await visit.drawn('.bar.differs'), onlyInHop);
    const xs = await page
      .locator('.dot:has(.number:text-is("4")) .body')
      .evaluateAll(dots => dots.map(dot => dot.cx.baseVal.value));
    assert.deepEqual(xs, [xs[0], xs[0]]);
    await page.getByLabel('Output').selectOption({ label: 'B: result' });
    await visit.settle();
    assert.equal((await visit.table()).filter(row => row.includes('≠')).length, 4);

    await visit.choose('Standard against Flink');
    assert.deepEqual([...new Set(await visit.drawn('.dot.differs'))], ['row 8 at 11:16']);
  },
);
