// Finds the examples in a page of the docs.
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
import { lexer } from 'marked';

const DATA_FORMATS = ['csv', 'tsv', 'json', 'jsonl', 'xml', 'text'];
const OUTCOMES = ['error', 'warnings', 'rejected'];

/** A table's header and rows, as text without the marks of inline code. */
function cellsOf(table) {
  const plain = cell => cell.text.replace(/^`(.*)`$/, '$1');
  return { header: table.header.map(plain), rows: table.rows.map(row => row.map(plain)) };
}

export function tablesIn(markdown) {
  return lexer(markdown)
    .filter(token => token.type === 'table')
    .map(cellsOf);
}

export function examplesIn(markdown) {
  const examples = [];
  const data = {};
  let [example, paragraphs, line] = [undefined, 0, 1];
  for (const token of lexer(markdown)) {
    const [language, name] = token.lang?.split(/\s+/) ?? [];
    if (language === 'sql') {
      const output = name?.match(/^output=(.+)/)?.[1];
      examples.push((example = { line, script: token.text, output, data: { ...data } }));
    } else if (token.type === 'heading') {
      example = undefined;
    } else if (language === 'text' && OUTCOMES.includes(name)) {
      if (!example) throw new Error(`The block on line ${line} follows no script.`);
      example[name] = token.text.split('\n');
    } else if (name && DATA_FORMATS.includes(language)) {
      data[name] = token.text;
      if (example && !example.table) example.data[name] = token.text;
    } else if (token.type === 'table' && example && paragraphs <= 1) {
      example.table ??= cellsOf(token);
    }
    if (token.type !== 'space') paragraphs = token.type === 'code' ? 0 : paragraphs + 1;
    line += token.raw.split('\n').length - 1;
  }
  return examples.map(({ data, ...example }) => ({ ...example, ...named(data, example.script) }));
}

/** The files, and the inputs that the script names. */
function named(data, script) {
  const words = new Set(script.toLowerCase().split(/[^\p{L}\p{N}_]+/u));
  const pick = test => Object.fromEntries(Object.entries(data).filter(([name]) => test(name)));
  return {
    inputs: pick(name => words.has(name.toLowerCase())),
    files: pick(name => name.includes('.')),
  };
}
