// A lesson's task: a playground to work in, the check, hints and the solution.
import { make } from '../src/dom.js';
import { resultTable } from '../src/html.js';
import { check, type Difference, type Verdict } from './check.js';
import { type Entry, neighbour } from './library.js';
import { progressOf, record } from './progress.js';
import { addressOf, type Context, prose, Stage } from './view.js';

export function showTask(parent: HTMLElement, lesson: Entry, context: Context): void {
  const { id, task } = lesson;
  const [stage, comparison] = [new Stage(context), new Stage(context)];
  const [help, outcome] = [make('div', { ariaLive: 'polite' }), make('div', { role: 'status' })];
  const clearOutcome = () => {
    outcome.replaceChildren();
    comparison.clear();
  };
  const load = (script: string) => {
    playground.open({ script, inputs: task.inputs });
    record(id, { script });
    clearOutcome();
  };

  const runCheck = async () => {
    const { script } = playground.document;
    clearOutcome();
    outcome.append('Checking…');
    const verdict = await check(task, script, (document, options) =>
      context.live.still(document, options),
    ).catch((error: Error): Verdict => ({ kind: 'error', message: error.message }));
    if (context.signal.aborted) return;
    if (verdict.kind === 'right') record(id, { isSolved: true });
    outcome.replaceChildren(report(verdict, lesson));
    if (verdict.kind === 'differs') {
      const document = { script, compare: task.solution, inputs: verdict.inputs };
      comparison.show({
        document,
        step: verdict.step,
        readOnly: true,
        panes: ['picture', 'playback'],
      });
    }
    outcome.scrollIntoView({ block: 'nearest' });
  };

  const hints = [...task.hints];
  const hint = make('button', { hidden: hints.length === 0 }, 'Hint');
  hint.onclick = () => {
    const next = hints.shift();
    if (next)
      help.append(make('div', { className: 'verdict' }, make('strong', {}, 'Hint'), prose(next)));
    if (hints.length === 0) hint.ariaDisabled = 'true';
  };
  const solution = make('button', {}, 'Solution');
  solution.onclick = () => {
    if (solution.ariaDisabled) return;
    solution.ariaDisabled = 'true';
    const use = make('button', { onclick: () => load(task.solution) }, 'Put it in the editor');
    const script = make('pre', { tabIndex: 0 }, task.solution);
    help.append(
      make('div', { className: 'verdict' }, make('strong', {}, 'One solution'), script, use),
    );
  };
  const actions = make(
    'div',
    { className: 'actions' },
    make('button', { className: 'primary', onclick: () => void runCheck() }, 'Check my script'),
    hint,
    solution,
    make('button', { onclick: () => load(task.start) }, 'Start over'),
  );

  parent.append(prose(task.brief), stage.element, actions, help, outcome, comparison.element);
  const playground = stage.show({
    document: { script: progressOf(id).script ?? task.start, inputs: task.inputs },
    onChange: ({ script }) => record(id, { script }),
  });
}

function report(verdict: Verdict, lesson: Entry): HTMLElement {
  const box = (tone: string, lead: string, ...rest: HTMLElement[]) =>
    make('div', { className: `verdict ${tone}` }, make('strong', {}, lead), ...rest);
  if (verdict.kind === 'error')
    return box('wrong', 'The script does not run.', make('p', {}, verdict.message));
  if (verdict.kind === 'right') {
    const next = neighbour(lesson, 1);
    const onward = next
      ? make('a', { href: addressOf('lesson', next.id) }, `On to “${next.title}”`)
      : make('a', { href: '#' }, 'Back to the lessons');
    return box(
      'right',
      'Right, and on rows that you have not seen too.',
      prose(lesson.task.explanation),
      onward,
    );
  }
  const side = (title: string, table: string) =>
    make('div', {}, make('p', { className: 'caption' }, title), prose(table, ''));
  const results = [
    side('A: your result', resultTable(verdict.actual)),
    side('B: what is wanted', resultTable(verdict.expected)),
  ];
  return box(
    'wrong',
    'Not yet.',
    make('p', {}, describe(verdict)),
    make('div', { className: 'beside' }, ...results),
  );
}

function describe({ isUnseen, step, actual, expected }: Difference): string {
  const rows = (count: number) => (count === 1 ? '1 row' : `${count} rows`);
  const fault =
    actual.columns.length < expected.columns.length
      ? `a column is missing: the result needs ${expected.columns.join(', ')}`
      : actual.rows.length === expected.rows.length
        ? 'some values differ'
        : `your result has ${rows(actual.rows.length)}, and should have ${expected.rows.length}`;
  return [
    isUnseen ? 'It works on the lesson’s rows, but not on others.' : '',
    `${step === undefined ? 'At the end' : `After step ${step}`}, ${fault}.`,
    'The timeline below has your run as A and the wanted one as B.',
  ].join(' ');
}
