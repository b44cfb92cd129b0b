// Finds what an author wrote in a lesson that reading it leaves out.
import { DATA_FORMATS, fenceWords } from '../manual/examples.js';
import {
  type Block,
  inputName,
  isList,
  isRows,
  lineBreaksIn,
  type Outline,
  type Part,
  scriptIn,
  setsIn,
} from './outline.js';
import { refusedLinksIn } from './prose.js';

/** Something for the author to mend, which does not keep the lesson from opening. */
export interface Warning {
  line: number;
  message: string;
}

const ROWS_FENCE = `A block of rows starts with a format (${DATA_FORMATS.join(', ')}) and an input's name, as in "csv goals".`;

export function unusedIn(outline: Outline): Warning[] {
  const { introduction, predict, task, unseen, solution } = outline;
  const hints = outline.hints?.blocks ?? [];
  const withRows = [predict, task, unseen].flatMap(part => part.blocks);
  const warn = (blocks: Block[], message: string) => blocks.map(({ line }) => ({ line, message }));
  return [
    ...warn(
      unseen.blocks.filter(block => !isRows(block)),
      `This is left out: Unseen rows holds only blocks of rows. ${ROWS_FENCE}`,
    ),
    ...warn(
      hints.filter(block => !isList(block)),
      'This is left out: Hints holds only a list. Make it an item, or indent it under one.',
    ),
    ...warn(
      solution.blocks.filter(isRows),
      'These rows are left out. Move them to Task or to Unseen rows.',
    ),
    ...warn(
      [...predict.blocks, ...task.blocks].filter(isMeantAsRows),
      `This is shown as text, and no script reads it. ${ROWS_FENCE}`,
    ),
    ...warn(
      withRows.filter(block => isRows(block) && fenceWords(block).length > 2),
      "An input's name is one word, and what follows it is left out.",
    ),
    ...[predict, task].flatMap(repeatedInputs),
    ...repeatedOptions(predict),
    ...[...introduction, ...predict.blocks, ...task.blocks, ...hints, ...solution.blocks].flatMap(
      refusedLinks,
    ),
  ];
}

/** Its fence has a format and no name, or a name and a format that is not known. */
function isMeantAsRows(block: Block): boolean {
  const [format = '', name] = fenceWords(block);
  if (format === 'sql' || isRows(block)) return false;
  return name !== undefined || (format !== 'text' && DATA_FORMATS.includes(format));
}

function repeatedInputs(part: Part): Warning[] {
  return setsIn(part)
    .slice(1)
    .map(([first]) => ({
      line: first!.line,
      message: `${part.name} already has rows for ${inputName(first!)}. Put them in one block.`,
    }));
}

function repeatedOptions(predict: Part): Warning[] {
  const script = scriptIn(predict);
  const names = fenceWords(script).map(word => word.split('=')[0]);
  return names
    .filter((name, at) => names.indexOf(name) < at)
    .map(name => ({ line: script.line, message: `Only the first ${name}= counts.` }));
}

function refusedLinks(block: Block): Warning[] {
  return refusedLinksIn(block).map(({ type, raw, text }) => ({
    line: block.line + lineBreaksIn(block.raw.slice(0, Math.max(block.raw.indexOf(raw), 0))),
    message:
      type === 'link'
        ? `The link "${text}" is left out: its address must start with http or https.`
        : `The image "${text}" is left out: its address must be a data: one.`,
  }));
}
