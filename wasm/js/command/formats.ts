// Prints a result in each format, a piece at a time.
import { ResultTable, toJSONRow } from '../output/table.js';
import { unpack } from '../texts.js';
import type { Format } from './call.js';
import { print, visible } from './terminal.js';

const UNITS_A_PIECE = 1 << 18;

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
      return inPieces(this.format === 'table' ? aligned(table) : this.#json(table));
    return ResultTable.print(table, (piece, isFirst) =>
      piece.csv(isFirst && this.#isFirst, this.raw),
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

function* inPieces(texts: Iterable<string>): Iterable<string> {
  let piece = '';
  for (const text of texts) {
    piece += text;
    if (piece.length < UNITS_A_PIECE) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

const TAKES_NO_ROOM = /[\p{Mn}\p{Me}\p{Cf}]/gu;
const TAKES_TWO = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{EPres}\uff01-\uff60]/gu;

/** The columns that text takes in a terminal. */
const widthOf = (text: string) =>
  /^[ -~]*$/.test(text)
    ? text.length
    : [...text.replace(TAKES_NO_ROOM, '').replace(TAKES_TWO, '  ')].length;

/** As psql prints a table, which is one of the formats that are read. */
function* aligned(table: ResultTable): Iterable<string> {
  const columns = table.columns.map(({ name, type }) => ({
    texts: [visible(name)],
    isNumber: /^(BIGINT|DOUBLE|DECIMAL)/.test(type),
    width: 0,
  }));
  for (const texts of ResultTable.print(table, piece => unpack(piece.texts()))) {
    const count = texts.length / columns.length;
    texts.forEach((text, at) => columns[Math.floor(at / count)]!.texts.push(visible(text)));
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
