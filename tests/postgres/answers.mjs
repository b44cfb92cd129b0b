// `answers.txt`: a line is an expression, ` => `, and the text that PostgreSQL 18 gave for it.
// Where PostgreSQL raised an error, ours must be NULL with a warning, which is written `fault`.
import { readFileSync } from 'node:fs';

export const FILE = new URL('answers.txt', import.meta.url);

export const answers = readFileSync(FILE, 'utf8')
  .trimEnd()
  .split(/\r?\n/)
  .map(line => line.split(' => '));

/** A query whose one value is the expression's text in quotes, or NULL. */
export const asQuery = expression =>
  `SELECT '"' || CAST((${expression}) AS VARCHAR) || '"' AS answer`;
