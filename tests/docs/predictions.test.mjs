// Each lesson's marked answer is what the engine does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LESSONS } from '../support/reader.mjs';
import { fromSite } from '../support/source.mjs';

const { still } = await fromSite('manual/run.ts');

const WORDS = ['None', 'One', 'Two', 'Three'];
const listed = items => new Intl.ListFormat('en-GB').format(items);

/**
 * For each lesson, the engine's answer in the words of its choices. `added` has the result rows
 * that are new between the question and its reveal, and `steps` the run at each step of that.
 */
const ANSWERS = {
  '01-why-windows': ({ added: [[start, n]] }) => `appears for ${start}, with a count of ${n}`,
  '02-tumble': ({ added }) => `In ${listed(added.map(([start, end]) => `${start} to ${end}`))}`,
  '03-offsets': ({ added }) => listed(added.map(([start, end]) => `${start} to ${end}`)),
  '04-hop': ({ added }) => `start at ${listed(added.map(([start]) => start))}`,
  '05-uneven-hop': ({ added }) => WORDS[added.length],
  '06-session': ({ rows }) => `${WORDS[rows.length]}, from ${rows[0][0]} to ${rows[0][1]}`,
  '07-keys-and-merging': ({ rows }) => WORDS[rows.filter(([user]) => user === 'ana').length],
  '08-late-rows': ({ steps }) =>
    steps.at(-1).rejected.some(({ index, reason }) => index === 3 && reason === 'late')
      ? 'It is rejected'
      : 'It counts',
  '09-final-results': ({ steps }) => `Row ${steps.find(({ rows }) => rows.length > 0).step},`,
  '10-jumping-by-rows': ({ rows }) => `Only egg ${listed(rows.map(([id]) => id))}`,
  '11-jumping-by-time': ({ steps }) => {
    const { sentences } = steps.find(({ step, rows }) => step > 0 && rows.length === 0);
    return `At ${/\d+ s\b/.exec(sentences[0])}`;
  },
  '12-updates-and-deletes': ({ rows, added: [[bidder]] }) =>
    `All ${WORDS[rows.length].toLowerCase()} bids, with ${bidder}&#39;s new amount`,
  '13-choose-a-window': ({ rows }) => (rows.length > 0 ? 'Yes' : 'No:'),
};

function watch({ document, step: first, reveal }) {
  const steps = Array.from({ length: reveal - first + 1 }, (_, at) => {
    const run = still(document, { width: 600, step: first + at });
    const rows = run.rows.map(row => row.map(cell => cell.replace(/^\S+ (\d\d:\d\d):00$/, '$1')));
    return { ...run, rows, step: first + at };
  });
  const [before, { rows }] = [new Set(steps[0].rows.map(String)), steps.at(-1)];
  return { steps, rows, added: rows.filter(row => !before.has(String(row))) };
}

for (const { id, prediction } of LESSONS) {
  test(`${id}: the marked choice, and no other, is what happens`, () => {
    assert.ok(ANSWERS[id], 'A new lesson needs a line in ANSWERS.');
    const answer = ANSWERS[id](watch(prediction));
    assert.deepEqual(
      prediction.choices.filter(choice => choice.includes(answer)),
      [prediction.choices[prediction.answer]],
      `The engine says: ${answer}`,
    );
  });
}
