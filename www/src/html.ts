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

export function resultTable({ columns, rows }: Pick<Still, 'columns' | 'rows'>): string {
  const head = columns.map(column => `<th>${escaped(column)}</th>`).join('');
  const cell = (value: string | null) =>
    `<td>${value === null ? '<i>NULL</i>' : escaped(value)}</td>`;
  const more = rows.length - MOST_ROWS;
  const footer =
    more > 0 ? `<tfoot><tr><td colspan="${columns.length}">and ${more} more</td></tr></tfoot>` : '';
  const body = rows
    .slice(0, MOST_ROWS)
    .map(row => `<tr>${row.map(cell).join('')}</tr>`)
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
