// At the edges, where engines differ, our answer is the one that PostgreSQL gave.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { query } from 'tumblehop';
import { answers, asQuery } from './answers.mjs';

function ask(expression) {
  try {
    const { rows, warnings } = query(asQuery(expression));
    return rows[0].answer ?? (warnings.some(({ code }) => code === 'value') ? 'fault' : 'NULL');
  } catch (error) {
    return error.message;
  }
}

test(`${answers.length} expressions agree with PostgreSQL`, () => {
  const all = answers.map(([expression, theirs]) => ({
    expression,
    theirs,
    ours: ask(expression),
  }));
  assert.deepEqual(
    all.filter(({ ours, theirs }) => ours !== theirs),
    [],
  );
});
