// Finds the examples and tables in a page of the docs, as the site does.
import { lexer } from 'marked';
import { fromSite } from '../support/source.mjs';

const { cellsOf, examplesAmong } = await fromSite('manual/examples.ts');

export function tablesIn(markdown) {
  return lexer(markdown)
    .filter(token => token.type === 'table')
    .map(cellsOf);
}

export function examplesIn(markdown) {
  return examplesAmong(lexer(markdown));
}
