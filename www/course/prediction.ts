// A lesson's prediction. The timeline stands still, with no way to look ahead, until the learner has picked.
import { make } from '../src/dom.js';
import type { Entry } from './library.js';
import { progressOf, record } from './progress.js';
import { type Context, letter, prose, Stage } from './view.js';

export function showPrediction(
  parent: HTMLElement,
  { progressId, prediction }: Entry,
  context: Context,
  onPicked: () => void,
): void {
  const { document, step, reveal, answer } = prediction;
  const stage = new Stage(context);
  const verdict = make('div', { role: 'status' });
  const buttons = prediction.choices.map((html, choice) => {
    const onclick = () => {
      if (buttons[choice]?.ariaDisabled) return;
      record(progressId, { choice });
      resolve(choice);
    };
    return make(
      'button',
      { onclick },
      make('b', {}, letter(choice)),
      make('span', { innerHTML: html }),
    );
  });

  function resolve(choice: number): void {
    buttons.forEach((button, at) => {
      button.ariaDisabled = 'true';
      button.className = at === answer ? 'right' : at === choice ? 'wrong' : '';
    });
    const isRight = choice === answer;
    const lead = isRight
      ? `Yes, ${letter(answer)}.`
      : `Not ${letter(choice)}. It is ${letter(answer)}.`;
    const className = `verdict ${isRight ? 'right' : 'wrong'}`;
    verdict.append(
      make('div', { className }, make('strong', {}, lead), prose(prediction.explanation)),
    );
    stage.show({ document, step: reveal, readOnly: true });
    onPicked();
  }

  const choices = make(
    'div',
    { className: 'choices', role: 'group', ariaLabel: 'Your prediction' },
    ...buttons,
  );
  parent.append(
    make('h2', {}, 'Predict'),
    prose(prediction.question),
    choices,
    verdict,
    stage.element,
  );
  const { choice } = progressOf(progressId);
  if (choice === undefined)
    stage.show({ document, step, readOnly: true, panes: ['script', 'rows', 'picture'] });
  else resolve(choice);
}
