// Presenter mode: a lesson's timeline and sentence in large type, stepped by a clicker's keys.
import { make } from '../src/dom.js';
import { type Entry, neighbour, numberedTitle } from './library.js';
import { addressOf, type Context, prose, Stage } from './view.js';

const FORWARD = ['PageDown', 'ArrowRight', 'ArrowDown', ' '];
const BACK = ['PageUp', 'ArrowLeft', 'ArrowUp'];

/** The lesson that is being stepped back into, which opens on its last step. */
let steppingBackTo: Entry | undefined;

export async function showPresenter(
  parent: HTMLElement,
  lesson: Entry,
  context: Context,
): Promise<void> {
  const { prediction } = lesson;
  const opensAtEnd = lesson === steppingBackTo;
  steppingBackTo = undefined;
  const { steps } = await context.live.still(prediction.document, { width: innerWidth });
  if (context.signal.aborted) return;

  const stage = new Stage(context);
  stage.element.classList.add('presented');
  const counter = make('span');
  const choices = prediction.choices.map(html => make('li', { innerHTML: html }));
  const question = make(
    'div',
    { className: 'question' },
    prose(prediction.question),
    make('ol', { type: 'A' }, ...choices),
  );
  const leave = make('a', { href: addressOf('lesson', lesson.id) }, 'Leave');
  const controls = make(
    'div',
    { className: 'actions' },
    counter,
    make('button', { onclick: () => go(step - 1) }, 'Back'),
    make('button', { onclick: () => go(step + 1) }, 'Next'),
    leave,
  );
  const top = make('div', { className: 'top' }, make('h1', {}, numberedTitle(lesson)), controls);
  parent.append(make('div', { className: 'presenter' }, top, stage.element, question));
  let step = opensAtEnd ? steps : 0;
  const playground = stage.show({
    document: prediction.document,
    step,
    readOnly: true,
    panes: ['picture', 'sentence'],
  });

  function go(to: number): void {
    if (to < 0 || to > steps) {
      const other = neighbour(lesson, to < 0 ? -1 : 1);
      if (to < 0) steppingBackTo = other;
      if (other) location.hash = addressOf('present', other.id);
      return;
    }
    playground.seek((step = to));
    counter.textContent = `Step ${step} of ${steps}`;
    question.hidden = step < prediction.step || step > prediction.reveal;
    choices[prediction.answer]?.classList.toggle('right', step === prediction.reveal);
  }
  go(step);

  const onKey = (event: KeyboardEvent) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === ' ' && target instanceof HTMLButtonElement) return;
    if (FORWARD.includes(key)) go(step + 1);
    else if (BACK.includes(key)) go(step - 1);
    else if (key === 'Escape') leave.click();
    else if (key.toLowerCase() !== 'f') return;
    else
      void (document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen());
    event.preventDefault();
    event.stopPropagation();
  };
  // Before the picture, which has its own uses for these keys once it has been clicked.
  addEventListener('keydown', onKey, { capture: true, signal: context.signal });
}
