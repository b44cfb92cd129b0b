// Reads a lesson from its Markdown. docs/teaching.md describes the format.
import { fenceWords } from '../manual/examples.js';
import type { PlaygroundDocument } from '../src/document.js';
import { isSameDocument } from '../src/same-document.js';
import {
  atLine,
  type Block,
  type CodeBlock,
  inputName,
  isChoices,
  isList,
  isRows,
  isScript,
  type Outline,
  outlineOf,
  type Part,
  scriptIn,
  setsIn,
} from './outline.js';
import { htmlOf } from './prose.js';

export type Inputs = PlaygroundDocument['inputs'];
/** Made by prose.ts, and so safe to show. */
type Html = string;

export interface Prediction {
  question: Html;
  document: PlaygroundDocument;
  /** Where the timeline waits for the answer, and where it goes after. */
  step: number;
  reveal: number;
  choices: Html[];
  answer: number;
  explanation: Html;
}

export interface Task {
  brief: Html;
  start: string;
  inputs: Inputs;
  unseen: Inputs[];
  hints: Html[];
  solution: string;
  /** Whether results must match after every step, and not only at the end. */
  isCheckedEveryStep: boolean;
  /** Whether a column that is named as one of the solution's must hold that column's values. */
  matchesNames: boolean;
  explanation: Html;
}

export interface Lesson {
  title: string;
  introduction: Html;
  prediction: Prediction;
  task: Task;
  /** What it was read from. */
  outline: Outline;
}

/** Throws a message for the lesson's author. */
export function parseLesson(markdown: string): Lesson {
  const outline = outlineOf(markdown);
  const prediction = predictionIn(outline.predict);
  return {
    title: outline.title,
    introduction: htmlOf(outline.introduction),
    prediction,
    task: taskIn(outline, prediction.document.inputs),
    outline,
  };
}

function predictionIn(part: Part): Prediction {
  const { blocks } = part;
  const options = optionsIn(part, /^(step|reveal)=\d{1,9}$/, 'It takes step=1 and reveal=2.');
  const option = (name: string) => options.find(word => word.startsWith(name))?.split('=')[1];
  const list = blocks.find(isChoices);
  if (!list || list.items.length < 2 || list.items.filter(item => item.checked).length !== 1) {
    const message =
      'Predict needs a list of choices, each starting "- [ ]", with the right one marked "- [x]".';
    throw new Error(atLine((list ?? part).line, message));
  }
  const step = Number(option('step') ?? 0);
  return {
    question: proseIn(blocks.slice(0, blocks.indexOf(list))),
    document: { script: scriptIn(part).text, inputs: inputsOf(blocks.filter(isRows)) },
    step,
    reveal: Number(option('reveal') ?? step + 1),
    choices: list.items.map(item => htmlOf(item.tokens)),
    answer: list.items.findIndex(item => item.checked),
    explanation: proseIn(blocks.slice(blocks.indexOf(list) + 1)),
  };
}

function taskIn({ task, unseen, hints, solution }: Outline, predictionInputs: Inputs): Task {
  optionsIn(task, undefined, 'It takes no options.');
  const options = optionsIn(
    solution,
    /^(every-step|match-names)$/,
    'It takes every-step and match-names.',
  );
  const [inputs, sets] = [inputsOf(task.blocks.filter(isRows)), setsIn(unseen)];
  if (sets.length === 0) {
    const message = 'Unseen rows needs a block with a format and a name, as in "csv goals".';
    throw new Error(atLine(unseen.line, message));
  }
  return {
    brief: proseIn(task.blocks),
    start: scriptIn(task).text,
    inputs: inputs.length > 0 ? inputs : predictionInputs,
    unseen: sets.map(inputsOf),
    hints: (hints?.blocks ?? [])
      .filter(isList)
      .flatMap(list => list.items.map(item => htmlOf(item.tokens))),
    solution: scriptIn(solution).text,
    isCheckedEveryStep: options.includes('every-step'),
    matchesNames: options.includes('match-names'),
    explanation: proseIn(solution.blocks),
  };
}

/** The words after `sql` in a part's script. */
function optionsIn(part: Part, known: RegExp | undefined, hint: string): string[] {
  const script = scriptIn(part);
  const options = fenceWords(script).slice(1);
  const unknown = options.find(word => !known?.test(word));
  if (unknown) {
    const message = `The sql block of ${part.name} can't have "${unknown}". ${hint}`;
    throw new Error(atLine(script.line, message));
  }
  return options;
}

export function inputsOf(blocks: CodeBlock[]): Inputs {
  return blocks.map(block => ({ name: inputName(block), text: block.text }));
}

export function hasEditedRows(document: PlaygroundDocument, { inputs }: Task): boolean {
  return !isSameDocument(document, { ...document, inputs });
}

function proseIn(blocks: Block[]): Html {
  return htmlOf(blocks.filter(block => !isScript(block) && !isRows(block)));
}
