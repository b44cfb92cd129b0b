// The list of lessons with the learner's progress, and what a teacher needs.
import { element, make } from '../src/dom.js';
import { mentionLaterStorage } from '../src/later-storage.js';
import { addFile, COURSE } from './library.js';
import { forgetAllProgress, progressOf } from './progress.js';
import { addressOf } from './view.js';

export function showHome(parent: HTMLElement): void {
  parent.append(element<HTMLTemplateElement>('home').content.cloneNode(true));
  showProgress();
  const list = element('lessons');
  void mentionLaterStorage(message => list.before(make('p', { role: 'alert' }, message)));
  element('forget').onclick = () => {
    if (!confirm('Forget your predictions and scripts for all the lessons, a teacher’s too?'))
      return;
    forgetAllProgress();
    showProgress();
  };

  const [file, address] = [
    element<HTMLInputElement>('own-file'),
    element<HTMLInputElement>('own-address'),
  ];
  file.onchange = () => {
    const chosen = file.files?.[0];
    if (!chosen) return;
    addFile(chosen).then(
      id => (location.hash = addressOf('lesson', id)),
      (error: Error) => {
        element('own-fault').textContent = `${chosen.name}: ${error.message}`;
        // So that choosing the same file again, once it is mended, is a change.
        file.value = '';
      },
    );
  };
  element('own').onsubmit = event => {
    event.preventDefault();
    location.hash = addressOf('lesson', address.value);
  };
}

function showProgress(): void {
  const items = COURSE.map(({ id, progressId, number, title }) => {
    const { isSolved, choice, script } = progressOf(progressId);
    const state = isSolved ? 'Done' : choice === undefined && script === undefined ? '' : 'Begun';
    const parts = [
      make('b', {}, String(number)),
      make('span', {}, title),
      make('small', {}, state),
    ];
    return make(
      'li',
      {},
      make('a', { href: addressOf('lesson', id), className: isSolved ? 'right' : '' }, ...parts),
    );
  });
  element('lessons').replaceChildren(...items);
  const solved = COURSE.filter(({ progressId }) => progressOf(progressId).isSolved);
  element('solved').textContent = `${solved.length} of ${COURSE.length} done`;
}
