// Finds the examples in a page of the docs, for the site to show and the tests to run.
//
// An example is a `sql` block and what follows it, up to the next heading or `sql` block:
//
//   ```csv orders       an input, in any format, which later examples on the page may use too
//   ```xml Trades.xml   a file for an adapter
//   a table             the result, if at most one paragraph comes before it
//   ```text error       `code: part of the message`
//   ```text warnings    the same, a line each
//   ```text rejected    `index reason`, a line each
//
// The result is the last output's, unless the script's block says `sql output=name`.
import type { Token, Tokens } from 'marked';

export const DATA_FORMATS = ['csv', 'tsv', 'json', 'jsonl', 'xml', 'text'];
const OUTCOMES = ['error', 'warnings', 'rejected'] as const;

export interface Cells {
  header: string[];
  rows: string[][];
}

export interface Example extends Partial<Record<(typeof OUTCOMES)[number], string[]>> {
  line: number;
  script: string;
  output: string | undefined;
  inputs: Record<string, string>;
  files: Record<string, string>;
  table?: Cells;
  /** The script's block, and the parts of the example that follow it with no prose between. */
  blocks: Token[];
}

/** The words after a code block's opening fence. None for any other token. */
export function fenceWords(token: Token): string[] {
  return token.type === 'code' ? ((token as Tokens.Code).lang?.split(/\s+/) ?? []) : [];
}

/** A table's header and rows, as text without the marks of inline code. */
export function cellsOf(table: Tokens.Table): Cells {
  const plain = (cell: Tokens.TableCell) => cell.text.replace(/^`(.*)`$/, '$1');
  return { header: table.header.map(plain), rows: table.rows.map(row => row.map(plain)) };
}

export function examplesAmong(tokens: Token[]): Example[] {
  const examples: Example[] = [];
  const data = new Map<string, string>();
  let example: Example | undefined;
  let [paragraphs, line, previous] = [0, 1, tokens[0]];
  for (const token of tokens) {
    const [language = '', name] = fenceWords(token);
    const { text } = token as Tokens.Code;
    const outcome = OUTCOMES.find(outcome => language === 'text' && name === outcome);
    let isPart = false;
    if (language === 'sql') {
      const output = name?.match(/^output=(.+)/)?.[1];
      example = { line, script: text, output, inputs: {}, files: {}, blocks: [token] };
      examples.push(example);
      for (const [name, text] of data) supply(example, name, text);
    } else if (token.type === 'heading') {
      example = undefined;
    } else if (outcome) {
      if (!example) throw new Error(`The block on line ${line} follows no script.`);
      [example[outcome], isPart] = [text.split('\n'), true];
    } else if (name && DATA_FORMATS.includes(language)) {
      data.set(name, text);
      isPart = !!example && !example.table && supply(example, name, text);
    } else if (token.type === 'table' && example && !example.table && paragraphs <= 1) {
      [example.table, isPart] = [cellsOf(token as Tokens.Table), true];
    }
    if (example && isPart && example.blocks.at(-1) === previous) example.blocks.push(token);
    if (token.type !== 'space')
      [paragraphs, previous] = [token.type === 'code' ? 0 : paragraphs + 1, token];
    line += token.raw.split('\n').length - 1;
  }
  return examples;
}

/** An example takes the inputs that its script names, and files if it has an adapter. */
function supply(example: Example, name: string, text: string): boolean {
  const isFile = name.includes('.');
  const words = example.script.toLowerCase().split(/[^\p{L}\p{N}_]+/u);
  const isWanted = words.includes(isFile ? 'adapter' : name.toLowerCase());
  if (isWanted) example[isFile ? 'files' : 'inputs'][name] = text;
  return isWanted;
}
