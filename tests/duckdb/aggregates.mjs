// Random calls of aggregates and of functions with OVER. Each is `{ value, type }`.
//
// Where an answer would depend on the order of rows, it is ordered by every column, so that the
// only ties are between rows that are the same.
import { DECIMAL, expression, INEXACT, TYPES } from './expressions.mjs';
import { differ, sql, theirCast } from './sql.mjs';

const NUMBERS = ['BIGINT', 'DOUBLE', DECIMAL];

/** Sort keys over every column. DuckDB is set up to take NULL as the largest value. */
export function sortKeys(random, columns) {
  const direction = () => random.pick(['', 'DESC', 'ASC NULLS FIRST', 'DESC NULLS LAST']);
  return random.shuffled(columns).map(({ name }) => `${name} ${direction()}`);
}

export function aggregate(world, columns, over) {
  const { random } = world;
  const of = type => expression(world, columns, type, random.integer(0, 1));
  const [any, number] = [random.pick(TYPES), random.pick(NUMBERS)];
  const distinct = !over && random.oneIn(4) ? 'DISTINCT ' : '';
  const filter = random.oneIn(4) ? sql` FILTER (WHERE ${of('BOOLEAN')})` : '';
  const call = (name, args) => sql`${name}(${args})${filter}${over ?? ''}`;
  const spread = random.pick([
    'STDDEV_SAMP',
    'STDDEV_POP',
    'VAR_SAMP',
    'VAR_POP',
    'STDDEV',
    'VARIANCE',
  ]);
  const by = of(number);
  // Eighths are exact as doubles, so both engines land on the same value.
  const fraction = random.integer(0, 8) / 8;
  const statistic = random.pick([
    'CORR',
    'COVAR_POP',
    'COVAR_SAMP',
    'REGR_SLOPE',
    'REGR_INTERCEPT',
  ]);
  const forms = [
    () => ['BIGINT', call('COUNT', '*')],
    () => ['BIGINT', call('COUNT', sql`${distinct}${of(any)}`)],
    () => [number, sql`CAST(${call('SUM', sql`${distinct}${of(number)}`)} AS ${number})`],
    () => [any, call(random.pick(['MIN', 'MAX']), of(any))],
    () => ['BOOLEAN', call(random.pick(['BOOL_AND', 'BOOL_OR']), of('BOOLEAN'))],
    () => [INEXACT, call('AVG', sql`${distinct}${of(number)}`)],
    () => [INEXACT, call(spread, sql`${distinct}${of(number)}`)],
    () => [INEXACT, call('MEDIAN', sql`${distinct}${theirCast(of(number), 'DOUBLE')}`)],
    () => [INEXACT, call('QUANTILE_CONT', sql`${distinct}${theirCast(by, 'DOUBLE')}, ${fraction}`)],
    () => [any, call('QUANTILE_DISC', sql`${distinct}${of(any)}, ${fraction}`)],
    // Where a statistic is not defined, DuckDB gives NaN and PostgreSQL gives NULL.
    () => {
      const value = call(statistic, [of('BIGINT'), of('DOUBLE')]);
      return [INEXACT, differ(value, sql`NULLIF(${value}, 'NaN'::DOUBLE)`)];
    },
    // DuckDB's mode is the first of the most frequent values to arrive.
    () => {
      const value = of(any);
      return [any, differ(call('MODE', value), sql`LIST_MODE(LIST_SORT(${call('LIST', value)}))`)];
    },
    // The value follows from what it is picked by, so ties do not matter.
    () => {
      const [ours, theirs] = random.pick([
        ['FIRST', 'ARG_MIN'],
        ['LAST', 'ARG_MAX'],
      ]);
      const time = of('TIMESTAMP');
      return ['BIGINT', call(differ(ours, theirs), sql`EXTRACT(MINUTE FROM ${time}), ${time}`)];
    },
    () => [
      'VARCHAR',
      call(random.pick(['ARG_MIN', 'ARG_MAX']), sql`CAST(CAST(${by} AS BIGINT) AS VARCHAR), ${by}`),
    ],
  ];
  if (!over) {
    const name = differ(random.pick(['STRING_AGG', 'LISTAGG']), 'STRING_AGG');
    const ordered = (name, value) =>
      sql`${name}(${fraction}) WITHIN GROUP (ORDER BY ${value} ${random.pick(['', 'DESC'])})${filter}`;
    forms.push(() => [INEXACT, ordered('PERCENTILE_CONT', theirCast(by, 'DOUBLE'))]);
    forms.push(() => [any, ordered('PERCENTILE_DISC', of(any))]);
    forms.push(() => [
      'VARCHAR',
      call(name, sql`${of('VARCHAR')}, '/' ORDER BY ${sortKeys(random, columns)}`),
    ]);
  }
  const [type, value] = random.pick(forms)();
  return { type, value };
}

export function analytic(world, columns, partition) {
  const { random } = world;
  const by = partition.length > 0 ? sql`PARTITION BY ${partition.map(({ name }) => name)}` : '';
  const keys = sortKeys(random, columns);
  const [total, withTies] = [keys, keys.slice(0, 1)].map(
    keys => sql` OVER (${by} ORDER BY ${keys})`,
  );
  const type = random.pick(TYPES);
  const neighbour = [
    expression(world, columns, type, 1),
    random.integer(0, 3),
    expression(world, columns, type, 0),
  ];
  return random.pick([
    () => ({ type: 'BIGINT', value: sql`ROW_NUMBER()${total}` }),
    () => ({ type: 'BIGINT', value: sql`${random.pick(['RANK', 'DENSE_RANK'])}()${withTies}` }),
    () => ({
      type,
      value: sql`${random.pick(['LAG', 'LEAD'])}(${neighbour.slice(0, random.integer(1, 3))})${total}`,
    }),
    () => aggregate(world, columns, random.pick([total, withTies, sql` OVER (${by})`])),
  ])();
}
