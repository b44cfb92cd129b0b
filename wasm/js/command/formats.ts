// Prints a result in each format, incrementally.
import { TypeTag } from '../../generated/enums.js';
import { ResultTable, toJSONRow } from '../output/table.js';
import { unpack } from '../packed-strings.js';
import type { Format } from './arguments.js';
import { print, escapeControls } from './terminal.js';

const UNITS_PER_WRITE = 1 << 18;
const NUMERIC_TYPES = [TypeTag.BigInt, TypeTag.Double, TypeTag.Decimal];

/** Prints one result, which may come as several tables. An aligned one must come whole. */
export class ResultPrinter {
  #isFirst = true;
  #hasRows = false;

  constructor(
    readonly format: Format,
    readonly raw: boolean,
  ) {}

  async add(table: ResultTable): Promise<void> {
    for (const text of this.#textOf(table)) await print(text);
    this.#isFirst = false;
  }

  async finish(): Promise<void> {
    if (this.format === 'json') await print('\n]\n');
  }

  #textOf(table: ResultTable): Iterable<string> {
    if (this.format !== 'csv')
      return inChunks(this.format === 'table' ? aligned(table) : this.#json(table));
    return ResultTable.print(table, (printer, isFirst) =>
      printer.csv(isFirst && this.#isFirst, this.raw),
    );
  }

  *#json(table: ResultTable): Iterable<string> {
    if (this.format === 'json' && this.#isFirst) yield '[';
    for (let at = 0; at < table.length; at++) {
      const row = JSON.stringify(toJSONRow(ResultTable.rowAt(table, at)));
      yield this.format === 'json' ? `${this.#hasRows ? ',' : ''}\n  ${row}` : `${row}\n`;
      this.#hasRows = true;
    }
  }
}

function* inChunks(texts: Iterable<string>): Iterable<string> {
  let chunk = '';
  for (const text of texts) {
    chunk += text;
    if (chunk.length < UNITS_PER_WRITE) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/gu;
const DOUBLE_WIDTH =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{EPres}\uff01-\uff60]/gu;

/** The columns that text takes in a terminal. */
const widthOf = (text: string) =>
  /^[ -~]*$/.test(text)
    ? text.length
    : [...text.replace(ZERO_WIDTH, '').replace(DOUBLE_WIDTH, '  ')].length;

/** Formats a table as psql does, which tumblehop can also read back. */
function* aligned(table: ResultTable): Iterable<string> {
  const types = ResultTable.columnTypes(table);
  const columns = table.columns.map(({ name }, at) => ({
    texts: [escapeControls(name)],
    isNumber: NUMERIC_TYPES.includes(types[at]![0]),
    width: 0,
  }));
  for (const texts of ResultTable.print(table, printer => unpack(printer.texts()))) {
    const count = texts.length / columns.length;
    texts.forEach((text, at) => columns[Math.floor(at / count)]!.texts.push(escapeControls(text)));
  }
  for (const column of columns) {
    column.width = column.texts.reduce((widest, text) => Math.max(widest, widthOf(text)), 0);
  }
  for (let line = 0; line <= table.length; line++) {
    const cells = columns.map(({ texts, isNumber, width }) => {
      const padding = ' '.repeat(width - widthOf(texts[line]!));
      return isNumber ? padding + texts[line] : texts[line] + padding;
    });
    yield `${` ${cells.join(' | ')}`.trimEnd()}\n`;
    if (line === 0) yield `${columns.map(({ width }) => '-'.repeat(width + 2)).join('+')}\n`;
  }
  yield `(${table.length} ${table.length === 1 ? 'row' : 'rows'})\n`;
}
