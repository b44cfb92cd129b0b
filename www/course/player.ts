// One lesson: its introduction, its prediction and its task.
import { make } from '../src/dom.js';
import { COURSE, type Entry, neighbour } from './library.js';
import { showPrediction } from './prediction.js';
import { progressOf } from './progress.js';
import { showTask } from './task.js';
import { addressOf, type Context, prose } from './view.js';

export function showLesson(parent: HTMLElement, lesson: Entry, context: Context): void {
  const { id, progressId, number, title } = lesson;
  const top = make(
    'p',
    { className: 'actions above' },
    make('a', { href: '#' }, 'All lessons'),
    make(
      'span',
      {},
      number ? `Lesson ${number} of ${COURSE.length}` : 'Not one of tumblehop’s own lessons',
    ),
    make('a', { href: addressOf('present', id) }, 'Present'),
    !number && make('a', { href: addressOf('worksheet', id) }, 'Worksheet'),
  );
  const [prediction, task] = [
    make('section', { id: 'prediction' }),
    make('section', { id: 'task' }),
  ];
  const link = (to: Entry | undefined, rel: string, prefix: string) =>
    to && make('a', { href: addressOf('lesson', to.id), rel }, `${prefix}: ${to.title}`);
  const neighbours = make(
    'nav',
    { className: 'neighbours', ariaLabel: 'Previous and next' },
    link(neighbour(lesson, -1), 'prev', 'Previous'),
    link(neighbour(lesson, 1), 'next', 'Next'),
  );
  parent.append(
    top,
    make('h1', {}, title),
    prose(lesson.introduction),
    prediction,
    task,
    neighbours,
  );

  // The task's timeline would give the prediction away, so it waits.
  const skip = make('button', {}, 'Skip the prediction');
  const waiting = make(
    'p',
    { className: 'actions' },
    make('span', {}, 'It opens when you have picked an answer.'),
    skip,
  );
  const openTask = () => {
    if (!waiting.isConnected) return;
    waiting.remove();
    showTask(task, lesson, context);
  };
  const heading = make('h2', { tabIndex: -1 }, 'Task');
  skip.onclick = () => {
    openTask();
    heading.focus();
  };
  task.append(heading, waiting);
  showPrediction(prediction, lesson, context, openTask);
  if (progressOf(progressId).script !== undefined) openTask();
}
