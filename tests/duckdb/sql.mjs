// SQL in two dialects at once: ours, and DuckDB's where it must differ.

/** @typedef {{ ours: string, theirs: string }} Sql */

const side = (part, dialect) =>
  Array.isArray(part)
    ? part.map(item => side(item, dialect)).join(', ')
    : (part[dialect] ?? String(part));

/** A template whose parts are text, numbers, other {@link Sql}, or lists of them. */
export function sql(strings, ...parts) {
  const render = dialect => String.raw({ raw: strings }, ...parts.map(part => side(part, dialect)));
  return { ours: render('ours'), theirs: render('theirs') };
}

export const differ = (ours, theirs) => ({
  ours: side(ours, 'ours'),
  theirs: side(theirs, 'theirs'),
});

/** A cast for DuckDB alone, whose integers come in several widths. */
export const theirCast = (value, type) => differ(value, sql`CAST(${value} AS ${type})`);
