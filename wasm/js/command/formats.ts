// Prints a result in each format, a piece at a time.
import { ResultTable, toJSONRow } from '../output/table.js';
import { unpack } from '../texts.js';
import type { Format } from './call.js';
import { visible } from './terminal.js';

const UNITS_A_PIECE = 1 << 18;

export function formatTable(table: ResultTable, format: Format, raw: boolean): Iterable<string> {
  if (format === 'csv')
    return ResultTable.print(table, (piece, isFirst) => piece.csv(isFirst, raw));
  return inPieces(format === 'table' ? aligned(table) : json(table, format));
}

function* inPieces(lines: Iterable<string>): Iterable<string> {
  let piece = '';
  for (const line of lines) {
    piece += `${line}\n`;
    if (piece.length < UNITS_A_PIECE) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

function* json(table: ResultTable, format: 'json' | 'jsonl'): Iterable<string> {
  if (format === 'json') yield '[';
  for (let at = 0; at < table.length; at++) {
    const line = JSON.stringify(toJSONRow(ResultTable.rowAt(table, at)));
    yield format === 'json' ? `  ${line}${at + 1 < table.length ? ',' : ''}` : line;
  }
  if (format === 'json') yield ']';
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
    yield ` ${cells.join(' | ')}`.trimEnd();
    if (line === 0) yield columns.map(({ width }) => '-'.repeat(width + 2)).join('+');
  }
  yield `(${table.length} ${table.length === 1 ? 'row' : 'rows'})`;
}
