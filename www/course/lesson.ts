// Reads a lesson from its Markdown. docs/teaching.md describes the format.
import type { Token, Tokens } from 'marked';
import { DATA_FORMATS, fenceWords } from '../manual/examples.js';
import type { PlaygroundDocument } from '../src/document.js';
import { htmlOf, tokensOf } from './prose.js';

const FORMAT = 1;
export const LARGEST_LESSON = 1_000_000;
export const TOO_LARGE = 'A lesson may have up to 1 MB.';
const PARTS = ['Predict', 'Task', 'Unseen rows', 'Hints', 'Solution'] as const;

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
  explanation: Html;
}

export interface Lesson {
  title: string;
  introduction: Html;
  prediction: Prediction;
  task: Task;
}

/** Throws a message for the lesson's author. */
export function parseLesson(markdown: string): Lesson {
  if (markdown.length > LARGEST_LESSON) throw new Error(TOO_LARGE);
  const [marker = '', format = FORMAT] =
    /^\s*<!-- tumblehop lesson, format (\d+) -->/.exec(markdown) ?? [];
  if (Number(format) > FORMAT) throw new Error('This lesson is for a newer version of tumblehop.');
  const [heading, ...tokens] = tokensOf(markdown.slice(marker.length).trimStart());
  if (!isHeading(heading, 1))
    throw new Error('A lesson starts with its title, as in "# Counting goals".');

  const introduction: Token[] = [];
  const parts = new Map<string, Token[]>();
  let current = introduction;
  for (const token of tokens) {
    if (!isHeading(token, 2)) current.push(token);
    else if (PARTS.some(name => name === token.text) && !parts.has(token.text))
      parts.set(token.text, (current = []));
    else throw new Error(`"## ${token.text}" is repeated, or is not one of ${PARTS.join(', ')}.`);
  }
  const part = (name: (typeof PARTS)[number]) => {
    const found = parts.get(name);
    if (!found) throw new Error(`The lesson has no "## ${name}".`);
    return found;
  };

  const prediction = predictionIn(part('Predict'));
  const solution = scriptIn(part('Solution'), 'Solution', /^every-step$/);
  const inputs = inputsIn(part('Task'));
  const task: Task = {
    brief: proseIn(part('Task')),
    start: scriptIn(part('Task'), 'Task').text,
    inputs: inputs.length > 0 ? inputs : prediction.document.inputs,
    unseen: setsIn(part('Unseen rows')),
    hints: (parts.get('Hints') ?? [])
      .filter(isList)
      .flatMap(list => list.items.map(item => htmlOf(item.tokens))),
    solution: solution.text,
    isCheckedEveryStep: solution.options.includes('every-step'),
    explanation: proseIn(part('Solution')),
  };
  return { title: heading.text, introduction: htmlOf(introduction), prediction, task };
}

function predictionIn(tokens: Token[]): Prediction {
  const script = scriptIn(tokens, 'Predict', /^(step|reveal)=\d{1,9}$/);
  const option = (name: string) =>
    script.options.find(word => word.startsWith(name))?.split('=')[1];
  const list = tokens.filter(isList).find(({ items }) => items.every(item => item.task));
  if (!list || list.items.length < 2 || list.items.filter(item => item.checked).length !== 1) {
    throw new Error(
      'Predict needs a list of choices, each starting "- [ ]", with the right one marked "- [x]".',
    );
  }
  const step = Number(option('step') ?? 0);
  return {
    question: proseIn(tokens.slice(0, tokens.indexOf(list))),
    document: { script: script.text, inputs: inputsIn(tokens) },
    step,
    reveal: Number(option('reveal') ?? step + 1),
    choices: list.items.map(item => htmlOf(item.tokens)),
    answer: list.items.findIndex(item => item.checked),
    explanation: proseIn(tokens.slice(tokens.indexOf(list) + 1)),
  };
}

function scriptIn(
  tokens: Token[],
  part: string,
  known?: RegExp,
): { text: string; options: string[] } {
  const [block, another] = tokens.filter(isScript);
  if (!block || another) throw new Error(`${part} needs exactly one sql block.`);
  const options = fenceWords(block).slice(1);
  const unknown = options.find(word => !known?.test(word));
  if (unknown) throw new Error(`The sql block of ${part} can't have "${unknown}".`);
  return { text: block.text, options };
}

function inputsIn(tokens: Token[]): Inputs {
  return tokens
    .filter(isRows)
    .map(block => ({ name: fenceWords(block)[1] ?? '', text: block.text }));
}

function setsIn(tokens: Token[]): Inputs[] {
  const sets: Inputs[] = [];
  for (const input of inputsIn(tokens)) {
    const set = sets.at(-1);
    if (set?.every(({ name }) => name !== input.name)) set.push(input);
    else sets.push([input]);
  }
  if (sets.length === 0)
    throw new Error('Unseen rows needs a block with a format and a name, as in "csv goals".');
  return sets;
}

function proseIn(tokens: Token[]): Html {
  return htmlOf(tokens.filter(token => !isScript(token) && !isRows(token)));
}

function isHeading(token: Token | undefined, depth: number): token is Tokens.Heading {
  return token?.type === 'heading' && token.depth === depth;
}

function isList(token: Token): token is Tokens.List {
  return token.type === 'list';
}

function isScript(token: Token): token is Tokens.Code {
  return fenceWords(token)[0] === 'sql';
}

function isRows(token: Token): token is Tokens.Code {
  const [format = '', name] = fenceWords(token);
  return DATA_FORMATS.includes(format) && name !== undefined;
}
