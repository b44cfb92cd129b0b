// The window table functions, and for DuckDB their definitions in plain SQL.
import { differ, sql } from './sql.mjs';

const interval = seconds => `INTERVAL '${seconds}' SECOND`;
const micros = seconds => `${seconds * 1e6}::BIGINT`;

/** Each row of `from` beside every window of the grid that holds it. */
function grid(from, time, { slide, size, offset }) {
  return sql`
    SELECT * EXCLUDE (near) FROM (
      SELECT *,
        MAKE_TIMESTAMP(${micros(offset)} + ((EPOCH_US(${time}) - ${micros(offset)}) // ${micros(slide)} + near) * ${micros(slide)}) AS window_start,
        window_start + ${interval(size)} AS window_end
      FROM ${from}, RANGE(${-Math.ceil(size / slide) - 2}, 2) AS nears(near))
    WHERE window_start <= ${time} AND ${time} < window_end`;
}

function cumulate(from, time, { step, size, offset }) {
  return sql`
    SELECT * EXCLUDE (steps) REPLACE (window_start + steps * ${interval(step)} AS window_end)
    FROM (${grid(from, time, { slide: size, size, offset })}), RANGE(1, ${size / step + 1}) AS counts(steps)
    WHERE ${time} < window_start + steps * ${interval(step)}`;
}

function session(from, time, keys, gap) {
  const ordered = sql`(PARTITION BY ${[...keys, 'NULL']} ORDER BY ${time})`;
  const whole = sql`(PARTITION BY ${[...keys, 'island']})`;
  return sql`
    SELECT * EXCLUDE (opens, island), MIN(${time}) OVER ${whole} AS window_start,
      MAX(${time}) OVER ${whole} + ${interval(gap)} AS window_end
    FROM (SELECT *, COUNT(*) FILTER (WHERE opens) OVER ${ordered} AS island
      FROM (SELECT *, ${time} >= LAG(${time}) OVER ${ordered} + ${interval(gap)} AS opens
        FROM ${from} WHERE ${time} IS NOT NULL))`;
}

/** Random sizes for one of `kinds`: `{ kind, intervals, define(from, time, keys) }`. */
export function windowing(
  random,
  kinds = ['TUMBLE', 'HOP', 'CUMULATE', 'SESSION'],
  hasOffset = random.oneIn(2),
) {
  const length = () => random.pick([30, 60, 90, 120, 210, 300]);
  const [kind, slide, size, steps] = [random.pick(kinds), length(), length(), random.integer(1, 4)];
  const offset = hasOffset && kind !== 'SESSION' ? random.pick([-45, 15, 30, 1000]) : 0;
  const [lengths, define] = {
    TUMBLE: [[size], (from, time) => grid(from, time, { slide: size, size, offset })],
    HOP: [[slide, size], (from, time) => grid(from, time, { slide, size, offset })],
    CUMULATE: [
      [slide, slide * steps],
      (from, time) => cumulate(from, time, { step: slide, size: slide * steps, offset }),
    ],
    SESSION: [[size], (from, time, keys) => session(from, time, keys, size)],
  }[kind];
  return { kind, intervals: [...lengths, ...(offset ? [offset] : [])].map(interval), define };
}

/** What stands in `FROM` for a windowed table or subquery, in one of the engines' spellings. */
export function tableFunction(random, { kind, intervals, define }, from, time, keys) {
  const isKeyed = kind === 'SESSION' && keys.length > 0;
  const data = from.ours.startsWith('(') ? from : sql`TABLE ${from}`;
  const args = random.pick([
    [data, `DESCRIPTOR(${time})`, ...(isKeyed ? [sql`DESCRIPTOR(${keys})`] : [])],
    isKeyed ? [sql`${data} PARTITION BY (${keys})`, `DESCRIPTOR(${time})`] : [from, time],
  ]);
  const call = sql`${kind}(${args}, ${intervals})`;
  return differ(random.pick([call, sql`TABLE(${call})`]), sql`(${define(from, time, keys)})`);
}
