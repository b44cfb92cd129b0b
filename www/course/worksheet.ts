// The printable worksheet and its answer sheet, made from the lessons.
import type { PlaygroundDocument } from '../src/document.js';
import { make } from '../src/dom.js';
import { resultTable, stillPicture } from '../src/html.js';
import { type Entry, numberedTitle } from './library.js';
import { addressOf, type Context, letter, prose } from './view.js';

/** Of a page of A4 or Letter inside its margins, in pixels. */
const WIDTH = 680;

export async function showWorksheet(
  parent: HTMLElement,
  lessons: Entry[],
  context: Context,
): Promise<void> {
  await showSheet(parent, 'Worksheet', lessons, async ({ introduction, prediction, task }) => {
    const before = await context.live.still(prediction.document, {
      width: WIDTH,
      step: prediction.step,
    });
    const hasOwnRows = task.inputs !== prediction.document.inputs;
    const choices = prediction.choices.map(html => make('li', { innerHTML: html }));
    return [
      prose(introduction),
      listing(prediction.document),
      prose(stillPicture(before), ''),
      make('h3', {}, 'Predict'),
      prose(prediction.question),
      make('ol', { type: 'A', className: 'options' }, ...choices),
      make(
        'div',
        { className: 'exercise' },
        make('h3', {}, 'Task'),
        prose(task.brief),
        listing({ script: task.start, inputs: hasOwnRows ? task.inputs : [] }),
        make('div', { className: 'blank' }, 'Your script'),
      ),
    ];
  });
}

export async function showAnswers(
  parent: HTMLElement,
  lessons: Entry[],
  context: Context,
): Promise<void> {
  await showSheet(parent, 'Answer sheet', lessons, async ({ prediction, task }) => {
    const after = await context.live.still(prediction.document, {
      width: WIDTH,
      step: prediction.reveal,
    });
    const solved = await context.live.still(
      { script: task.solution, inputs: task.inputs },
      { width: WIDTH },
    );
    return [
      make('h3', {
        innerHTML: `Prediction ${letter(prediction.answer)}: ${prediction.choices[prediction.answer]}`,
      }),
      prose(prediction.explanation),
      prose(stillPicture(after), ''),
      make('h3', {}, 'Task'),
      listing({ script: task.solution, inputs: [] }),
      prose(resultTable(solved), ''),
      prose(task.explanation),
    ];
  });
}

async function showSheet(
  parent: HTMLElement,
  title: string,
  lessons: Entry[],
  content: (lesson: Entry) => Promise<HTMLElement[]>,
): Promise<void> {
  const section = async (lesson: Entry) =>
    make('section', {}, make('h2', {}, numberedTitle(lesson)), ...(await content(lesson)));
  const id = lessons.length === 1 ? lessons[0]?.id : undefined;
  const actions = make(
    'p',
    { className: 'actions above' },
    make('a', { href: '#' }, 'All lessons'),
    make('a', { href: addressOf('worksheet', id) }, 'Worksheet'),
    make('a', { href: addressOf('answers', id) }, 'Answer sheet'),
    make('button', { className: 'primary', onclick: () => print() }, 'Print'),
  );
  // One at a time, since a run's time limit counts its wait for the worker too.
  const sections: HTMLElement[] = [];
  for (const lesson of lessons) sections.push(await section(lesson));
  parent.append(make('div', { className: 'sheet' }, actions, make('h1', {}, title), ...sections));
}

function listing({ script, inputs }: PlaygroundDocument): HTMLElement {
  const rows = inputs.map(({ name, text }) => make('pre', {}, make('b', {}, `${name}\n`), text));
  return make('div', { className: 'listing' }, make('pre', {}, script), ...rows);
}
