// Writes text and results as HTML, at build time or in a page.
import type { Still } from './document.js';

export function escaped(text: string): string {
  return text.replace(/[&<>"']/g, character => `&#${character.charCodeAt(0)};`);
}

/** JSON that can't end the script element that it is in. */
export function inlineJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** Lets something that may be too wide be scrolled, by keyboard too. */
export function scrollable(html: string): string {
  return `<div class="scrolls" tabindex="0">${html}</div>`;
}

/** The rows that a table shows at most. */
const MOST_ROWS = 50;

/** `marked` has, for each row, the positions of the cells to highlight. */
export function resultTable(
  { columns, rows }: Pick<Still, 'columns' | 'rows'>,
  marked: number[][] = [],
): string {
  const head = columns.map(column => `<th>${escaped(column)}</th>`).join('');
  const cell = (value: string | null, isMarked = false) => {
    const html = value === null ? '<i>NULL</i>' : escaped(value);
    return `<td>${isMarked ? `<mark>${html}</mark>` : html}</td>`;
  };
  const more = rows.length - MOST_ROWS;
  const footer =
    more > 0 ? `<tfoot><tr><td colspan="${columns.length}">and ${more} more</td></tr></tfoot>` : '';
  // Marked rows are the last to be left out.
  const rank = (row: number) => (marked[row]?.length ? 0 : 1);
  const body = [...rows.keys()]
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_ROWS)
    .sort((a, b) => a - b)
    .map(row => rows[row]!.map((value, column) => cell(value, marked[row]?.includes(column))))
    .map(cells => `<tr>${cells.join('')}</tr>`)
    .join('');
  return scrollable(
    `<table class="values"><thead><tr>${head}</tr></thead><tbody>${body}</tbody>${footer}</table>`,
  );
}

/** A picture for readers who can't point at it. */
export function stillPicture({ svg, sentences }: Still, className = ''): string {
  const label = escaped(['A timeline of the rows and their windows.', ...sentences].join(' '));
  return svg ? `<div class="still ${className}" role="img" aria-label="${label}">${svg}</div>` : '';
}
