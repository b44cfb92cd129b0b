// Random regular expressions, in the syntax that DuckDB shares with PostgreSQL.

const CHARACTERS =
  'a a b b B é É 😀 _ 1 . \\d \\w \\W \\s \\S [ab] [^a] [a-é] [[:upper:]] [\\d%]'.split(' ');

/** A pattern that matches at least one character, so that engines agree on how it repeats. */
function piece(random, depth) {
  const inner = () => random.list(1, 2, () => sequence(random, depth - 1)).join('|');
  const isGroup = depth > 0 && random.oneIn(3);
  const atom = isGroup ? `(${random.pick(['', '?:'])}${inner()})` : random.pick(CHARACTERS);
  return atom + random.pick(['', '', '', '+', '+?', '{1,2}', '{2}', '{1,}']);
}

function sequence(random, depth) {
  const optional = () =>
    `(?:${piece(random, depth)})${random.pick(['?', '??', '*', '*?', '{0,2}'])}`;
  return random.shuffled([piece(random, depth), ...random.list(0, 2, optional)]).join('');
}

/** A pattern that has a first group, and never matches empty text. */
export function randomRegex(random) {
  const [start, end] = [
    random.pick(['', '', '', '^', '\\b']),
    random.pick(['', '', '', '$', '\\b']),
  ];
  return `${start}(${sequence(random, 2)})${random.oneIn(2) ? piece(random, 1) : ''}${end}`;
}
