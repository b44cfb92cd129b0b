// Random queries, built in layers. Each is `{ text, columns, parts }`, where `parts` are the
// queries inside it, which run on their own too.
import { aggregate, analytic, sortKeys } from './aggregates.mjs';
import { expression, INEXACT, TYPES } from './expressions.mjs';
import { COLUMNS, TABLES } from './rows.mjs';
import { differ, sql } from './sql.mjs';
import { tableFunction, windowing } from './windows.mjs';

const BOUNDS = ['window_start', 'window_end'].map(name => ({ name, type: 'TIMESTAMP' }));

const OPERATIONS = ['UNION', 'UNION', 'UNION ALL', 'UNION ALL', 'INTERSECT', 'EXCEPT'];

const exact = columns => columns.filter(column => column.type !== INEXACT);
const some = (random, columns, most) => random.shuffled(columns).slice(0, random.integer(0, most));
const asItems = columns => columns.map(({ name, type }) => ({ value: name, type }));

export function randomQuery(world, depth) {
  const { random } = world;
  const layers = [project, group, group, group, olderGroup, over, over, join, join, combine, limit];
  return random.pick(layers)(world, depth - 1);
}

/** What stands in `FROM`: a table or a subquery, with or without a window function around it. */
function source(world, depth, window = world.random.oneIn(2) && windowing(world.random)) {
  const { random } = world;
  const inner = depth > 0 && randomQuery(world, depth);
  const from = inner ? sql`(${inner.text})` : sql`${random.pick(TABLES)}`;
  const [columns, parts] = inner ? [exact(inner.columns), [inner]] : [COLUMNS, []];
  const time = random.shuffled(columns).find(column => column.type === 'TIMESTAMP');
  if (!window || !time) return { from, columns, parts, bounds: [], keys: [] };
  const keys = some(
    random,
    columns.filter(column => column !== time),
    2,
  );
  const windowed = tableFunction(
    random,
    window,
    from,
    time.name,
    keys.map(({ name }) => name),
  );
  return { from: windowed, columns: [...columns, ...BOUNDS], parts, bounds: BOUNDS, keys, time };
}

/** Gives each item a new name. `rest` is given the columns, and makes all that follows them. */
function select(random, items, parts, rest, distinct = '') {
  const columns = items.map(({ type }) => ({ name: random.name('c'), type }));
  const list = items.map(({ value }, at) => sql`${value} AS ${columns[at].name}`);
  return { text: sql`SELECT ${distinct}${list}\n${rest(columns)}`, columns, parts };
}

function where(world, columns) {
  return world.random.oneIn(4) ? sql` WHERE ${expression(world, columns, 'BOOLEAN', 1)}` : '';
}

function computed(world, columns, type = world.random.pick(TYPES), depth = 2) {
  return { type, value: expression(world, columns, type, depth) };
}

function project(world, depth) {
  const { random } = world;
  const { from, columns, parts } = source(world, depth);
  const isDistinct = random.oneIn(3);
  const items = [
    ...asItems(some(random, columns, 3)),
    ...random.list(1, 4, () => computed(world, columns)),
  ];
  if (!isDistinct) items.push(computed(world, columns, INEXACT));
  const rest = () => sql`FROM ${from}${where(world, columns)}`;
  return select(random, items, parts, rest, isDistinct ? 'DISTINCT ' : '');
}

function group(world, depth) {
  const { random } = world;
  const { from, columns, parts, bounds, keys: sessionKeys, time } = source(world, depth);
  const byWindow = random.oneIn(4) ? some(random, bounds, 1) : bounds;
  const others = random.oneIn(2) ? sessionKeys : some(random, columns, 2);
  const keys = asItems([...new Set([...byWindow, ...others])]);
  if (random.oneIn(5)) keys.push(computed(world, columns, undefined, 1));
  const calls = random.list(1, 4, () => aggregate(world, columns));
  calls.push({ type: 'BIGINT', value: 'COUNT(*)' });
  if (time && random.oneIn(4)) {
    const [ours, theirs] = random.pick([
      ['FIRST_VALUE', 'ARG_MIN'],
      ['LAST_VALUE', 'ARG_MAX'],
    ]);
    const text = `CAST(${time.name} AS VARCHAR)`;
    calls.push({
      type: 'VARCHAR',
      value: differ(`${ours}(${text})`, `${theirs}(${text}, ${time.name})`),
    });
  }
  if (random.oneIn(8))
    calls.push({ type: 'BIGINT', value: 'RANK() OVER (ORDER BY COUNT(*) DESC)' });
  const having = random.oneIn(5) ? ` HAVING COUNT(*) ${random.pick(['>', '<=', '<>'])} 1` : '';
  return select(random, [...keys, ...calls], parts, named => {
    const by = keys.map((key, at) => random.pick([key.value, named[at].name, at + 1]));
    return sql`FROM ${from}${where(world, columns)}${keys.length > 0 ? sql` GROUP BY ${by}` : ''}${having}`;
  });
}

/** `GROUP BY TUMBLE(…)` and its siblings, where the other grouping columns are a session's key. */
function olderGroup(world) {
  const { random } = world;
  const { kind, intervals, define } = windowing(random, ['TUMBLE', 'HOP', 'SESSION'], false);
  const keys = some(random, COLUMNS.slice(2), 2);
  const [table, names] = [random.pick(TABLES), keys.map(({ name }) => name)];
  const bounds = ['start', 'end'].map(side => ({
    type: 'TIMESTAMP',
    value: differ(sql`${kind}_${side}(ts, ${intervals})`, `window_${side}`),
  }));
  const from = differ(table, sql`(${define(table, 'ts', names)})`);
  const by = [...names, differ(sql`${kind}(ts, ${intervals})`, 'window_start, window_end')];
  const items = [...bounds, ...asItems(keys), aggregate(world, COLUMNS)];
  return select(random, items, [], () => sql`FROM ${from} GROUP BY ${by}`);
}

function over(world, depth) {
  const { random } = world;
  const { from, columns, parts, bounds } = source(world, depth);
  const partition = [...new Set([...(random.oneIn(4) ? [] : bounds), ...some(random, columns, 1)])];
  // One call alone: two could pair their answers differently between rows that are the same.
  const call = analytic(world, columns, partition);
  return select(random, [...asItems(columns), call], parts, named => {
    const subject = random.pick([call.value, named.at(-1).name]);
    const isQualified = call.type === 'BIGINT' && random.oneIn(2);
    const qualify = isQualified
      ? sql` QUALIFY ${subject} ${random.pick(['<=', '=', '>'])} ${random.integer(1, 2)}`
      : '';
    return sql`FROM ${from}${where(world, columns)}${qualify}`;
  });
}

function join(world, depth) {
  const { random } = world;
  const window = random.oneIn(2) && windowing(random);
  const [left, right] = [depth, random.integer(0, Math.min(depth, 1))].map(depth => {
    const side = source(world, depth, window);
    const alias = random.name('t');
    const columns = side.columns.map(({ name, type }) => ({ name: `${alias}.${name}`, type }));
    return { ...side, from: sql`${side.from} AS ${alias}`, alias, columns };
  });
  const both = [...left.columns, ...right.columns];
  const shared = [...BOUNDS.filter(() => left.bounds.length && right.bounds.length)];
  if (left.parts.length + right.parts.length === 0) shared.push(...some(random, COLUMNS, 1));

  const kind = random.pick(['', 'LEFT', 'RIGHT', 'FULL']);
  const names = shared.map(({ name }) => name);
  const conditions = names.map(name => `${left.alias}.${name} = ${right.alias}.${name}`);
  if (conditions.length === 0 || random.oneIn(3)) {
    const { type, name } = random.pick(left.columns);
    const sign = random.pick(['=', '=', '=', '<', 'IS NOT DISTINCT FROM']);
    conditions.push(
      sql`(${name} ${sign} ${expression(world, right.columns, type, random.integer(0, 1))})`,
    );
  }
  if (random.oneIn(4)) conditions.push(expression(world, both, 'BOOLEAN', 1));
  const on = conditions.reduce((a, b) => sql`${a} AND ${b}`);
  const isUsing = names.length > 0 && random.oneIn(3);
  const rest = isUsing
    ? sql`${kind} JOIN ${right.from} USING (${names})`
    : random.oneIn(5)
      ? sql`${random.pick([',', 'CROSS JOIN'])} ${right.from} WHERE ${on}`
      : sql`${kind} JOIN ${right.from} ON ${on}${where(world, both)}`;
  const shown = [
    ...(isUsing ? shared : []),
    random.pick(left.columns),
    random.pick(right.columns),
    ...some(random, both, 3),
  ];
  return select(
    random,
    asItems(shown),
    [...left.parts, ...right.parts],
    () => sql`FROM ${left.from} ${rest}`,
  );
}

function combine(world, depth) {
  const { random } = world;
  const types = ['TIMESTAMP', ...random.list(0, 2, () => random.pick(TYPES))];
  const parts = random.list(2, 3, at => {
    const { from, columns, parts } = source(world, at === 0 ? depth : 0);
    const items = types.map(type => computed(world, columns, type, random.integer(0, 1)));
    return select(random, items, parts, () => sql`FROM ${from}`);
  });
  const texts = parts.map(part => part.text);
  if (random.oneIn(4)) {
    const row = () => sql`(${types.map(type => computed(world, [], type, 0).value)})`;
    texts.push(sql`SELECT * FROM (VALUES ${random.list(1, 2, row)}) AS ${random.name('t')}`);
  }
  const text = texts.reduce((a, b) => sql`${a}\n${random.pick(OPERATIONS)} ${b}`);
  return { text, columns: parts[0].columns, parts };
}

function limit(world, depth) {
  const { random } = world;
  const inner = randomQuery(world, depth);
  const [columns, name] = [exact(inner.columns), random.name('t')];
  const [count, skipped] = [random.integer(0, 12), random.integer(0, 3)];
  const cut = random.pick([
    '',
    `LIMIT ${count}`,
    `LIMIT ${count} OFFSET ${skipped}`,
    `OFFSET ${skipped} ROWS FETCH FIRST ${count} ROWS ONLY`,
  ]);
  const list = columns.map(({ name }) => name);
  const text = sql`WITH ${name} AS (${inner.text})\nSELECT ${list} FROM ${name} ORDER BY ${sortKeys(random, columns)} ${cut}`;
  return { text, columns, parts: [inner], isOrdered: true };
}
