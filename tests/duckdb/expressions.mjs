// Random scalar expressions of a given type.
//
// DuckDB's side is spelt differently only where it departs from PostgreSQL or lacks the function.
// Products are of remainders, so that nothing overflows however deep the query.
import { randomRegex } from './regexes.mjs';
import { literal, randomValue } from './rows.mjs';
import { differ, sql, theirCast } from './sql.mjs';

export const DECIMAL = 'DECIMAL(12, 2)';
export const TYPES = ['BIGINT', 'DOUBLE', DECIMAL, 'VARCHAR', 'BOOLEAN', 'TIMESTAMP'];
/** A number whose last digits depend on the engine. It is shown, and never computed with. */
export const INEXACT = 'inexact';

const UNITS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'];
const FIELDS =
  'YEAR QUARTER MONTH WEEK DAY HOUR MINUTE DOW ISODOW DOY ISOYEAR DECADE CENTURY MICROSECOND';
const ZONES = ['Europe/Berlin', 'America/New_York', 'Asia/Kathmandu', 'Australia/Lord_Howe', 'UTC'];
const PATTERNS = ['a%', '%a', '%b%', '_', '_%a', '%', '', 'a!_!%', '%a%b%', 'É__'];

/** @param {{ name: string, type: string }[]} columns */
export function expression({ random, era }, columns, type, depth = 2) {
  const candidates = columns.filter(column => column.type === type);
  if (type !== INEXACT && (depth <= 0 || random.oneIn(4))) {
    if (candidates.length > 0 && !random.oneIn(5)) return sql`${random.pick(candidates).name}`;
    return sql`${literal(random.oneIn(10) ? null : randomValue(random, type, era), type)}`;
  }
  const of = type => expression({ random, era }, columns, type, depth - 1);
  const [int, double, decimal, text, bool, time] = TYPES.map(type => () => of(type));
  const parts = {
    random,
    of,
    int,
    double,
    decimal,
    text,
    bool,
    time,
    pick: (...all) => random.pick(all),
  };
  const forms = type !== INEXACT && random.oneIn(5) ? choices(parts, type) : FORMS[type](parts);
  return sql`(${random.pick(forms)()})`;
}

const choices = ({ of, bool, int, pick }, type) => [
  () => sql`CASE WHEN ${bool()} THEN ${of(type)} WHEN ${bool()} THEN ${of(type)} END`,
  () => sql`CASE ${int()} WHEN ${int()} THEN ${of(type)} ELSE ${of(type)} END`,
  () => sql`${pick('COALESCE', 'NULLIF', 'GREATEST', 'LEAST')}(${of(type)}, ${of(type)})`,
];

/** Our quotient is NULL for a zero divisor. */
const divide = (a, sign, b, theirs = sign) =>
  differ(sql`${a} ${sign} ${b}`, sql`${a} ${theirs} NULLIF(${b}, 0)`);

const integers = ({ int, double, decimal, text, bool, time, pick }) => [
  () => sql`${int()} ${pick('+', '-')} ${int()}`,
  () => sql`${int()} % 100 * (${int()} % 100)`,
  () => divide(int(), '/', int(), '//'),
  () => divide(int(), '%', int()),
  () => sql`${pick('ABS', '-')}(${int()})`,
  () => sql`CAST(${pick(double, decimal, bool)()} AS BIGINT)`,
  () => theirCast(sql`SIGN(${pick(int, decimal)()})`, 'BIGINT'),
  () => sql`${pick('LENGTH', differ('OCTET_LENGTH', 'STRLEN'))}(${text()})`,
  () => sql`POSITION(${text()} IN ${text()})`,
  () => sql`EXTRACT(${pick(...FIELDS.split(' '))} FROM ${time()}) % 10000`,
  () => sql`DATE_DIFF('${pick(...UNITS)}', ${time()}, ${time()}) % 10000`,
  () => sql`CAST(${time()} AS DATE) - CAST(${time()} AS DATE)`,
  () => {
    const unit = pick(...UNITS.slice(1));
    return sql`${differ(`TIMESTAMPDIFF(${unit}`, `DATE_SUB('${unit}'`)}, ${time()}, ${time()}) % 10000`;
  },
];

const doubles = ({ int, double, pick }) => [
  () => sql`${double()} ${pick('+', '-')} ${pick(int, double)()}`,
  () => sql`${double()} * (${int()} % 10)`,
  () => divide(double(), '%', double()),
  () => sql`${pick('ABS', '-', 'FLOOR', 'CEIL', 'TRUNC')}(${double()})`,
  () => sql`ROUND(${double()}, ${pick(0, -1)})`,
  () => differ(...(value => [sql`ROUND(${value})`, sql`ROUND_EVEN(${value}, 0)`])(double())),
  () => sql`${int()}::DOUBLE`,
];

const decimals = ({ int, double, decimal, pick }) =>
  [
    () => sql`${decimal()} ${pick('+', '-')} ${pick(int, decimal)()}`,
    () => sql`${decimal()} % 100 * (${decimal()} % 100)`,
    () => sql`${decimal()} * 0.125`,
    () => divide(decimal(), '%', decimal()),
    () => sql`${pick('ABS', '-', 'FLOOR', 'CEIL', 'ROUND')}(${decimal()})`,
    () => sql`${pick('ROUND', 'TRUNC')}(${decimal()}, ${pick(1, 0, -1)})`,
    () => pick(int, double)(),
  ].map(form => () => sql`CAST(${form()} AS ${DECIMAL})`);

const texts = ({ random, int, decimal, text, bool, time, pick }) => [
  () => sql`${text()} || ${pick(text, int)()}`,
  () => sql`${pick('CONCAT', 'CONCAT_WS')}(${text()}, ${text()}, ${int()})`,
  () => sql`${pick('UPPER', 'LOWER', 'TRIM', 'LTRIM', 'RTRIM', 'REVERSE')}(${text()})`,
  () => sql`TRIM(${pick('BOTH', 'LEADING', 'TRAILING')} 'a ' FROM ${text()})`,
  () => sql`${pick('LEFT', 'RIGHT', 'REPEAT')}(${text()}, ${int()} % 4)`,
  () => sql`SUBSTRING(${text()} FROM ${random.integer(0, 4)} FOR ${random.integer(0, 3)})`,
  () => sql`${pick('LPAD', 'RPAD')}(${text()}, ${random.integer(0, 6)}, 'é-')`,
  () => sql`${pick('REPLACE', 'TRANSLATE')}(${text()}, ${text()}, ${text()})`,
  () => sql`REGEXP_REPLACE(${text()}, '${randomRegex(random)}', '-', 'g')`,
  () => sql`SPLIT_PART(${text()}, ${pick("'a'", "' '")}, ${pick(1, 2, 3, -1, -2)})`,
  () => sql`CAST(${pick(int, decimal, bool, time)()} AS VARCHAR)`,
  () => sql`STRFTIME(${time()}, '%a %d %B %y %I:%M:%S.%f %p %j %G-%V')`,
];

const booleans = ({ random, of, int, double, decimal, text, bool, pick }) => {
  const [type, not] = [pick(...TYPES), pick('', 'NOT')];
  const comparison = pick('=', '<>', '<', '<=', '>', '>=', `IS ${not} DISTINCT FROM`);
  return [
    () => sql`${of(type)} ${comparison} ${of(type)}`,
    () => sql`${int()} ${comparison} ${pick(double, decimal)()}`,
    () => sql`${bool()} ${pick('AND', 'OR')} ${not} ${bool()} ${pick('AND', 'OR')} ${bool()}`,
    () => sql`${of(type)} IS ${not} NULL`,
    () => sql`${bool()} IS ${not} ${pick('TRUE', 'FALSE')}`,
    () => sql`${of(type)} ${not} IN (${random.list(1, 3, () => of(type))})`,
    () => sql`${of(type)} ${not} BETWEEN ${of(type)} AND ${of(type)}`,
    () => sql`${text()} ${not} ${pick('LIKE', 'ILIKE')} '${pick(...PATTERNS)}' ESCAPE '!'`,
    () => {
      const [value, pattern] = [text(), randomRegex(random)];
      return differ(sql`${value} ~ '${pattern}'`, sql`REGEXP_MATCHES(${value}, '${pattern}')`);
    },
    () => sql`${pick('STARTS_WITH', 'ENDS_WITH', 'CONTAINS')}(${text()}, ${text()})`,
  ];
};

const times = ({ random, int, time, pick }) => {
  const [unit, zone, value] = [pick(...UNITS), pick(...ZONES), time()];
  const instant = sql`(${value} AT TIME ZONE 'UTC')`;
  const day = pick(...UNITS.slice(3));
  return [
    () => sql`${value} ${pick('+', '-')} INTERVAL '${random.integer(-3, 14)}' ${unit}`,
    () => sql`${value} + ${int()} % 10 * INTERVAL '90 seconds'`,
    () => theirCast(sql`DATE_TRUNC('${unit}', ${value})`, 'TIMESTAMP'),
    () => sql`CAST(${pick(sql`CAST(${value} AS DATE)`, sql`LAST_DAY(${value})`)} AS TIMESTAMP)`,
    () =>
      sql`${differ('DATE_BIN', 'TIME_BUCKET')}(INTERVAL '7 minutes', ${value}, TIMESTAMP '2001-01-01')`,
    () => sql`TIME_BUCKET(INTERVAL '${random.integer(1, 7)}' ${unit}, ${value})`,
    () => sql`${differ(value, instant)} AT TIME ZONE '${zone}'`,
    () =>
      differ(
        sql`DATE_TRUNC('${day}', ${value}, '${zone}')`,
        sql`CAST(DATE_TRUNC('${day}', ${instant} AT TIME ZONE '${zone}') AS TIMESTAMP) AT TIME ZONE '${zone}' AT TIME ZONE 'UTC'`,
      ),
  ];
};

const inexact = ({ int, double, decimal, time, pick }) => {
  const number = () => pick(int, double, decimal)();
  return [
    () => divide(pick(double, decimal)(), '/', number()),
    () => sql`${pick('SQRT', 'LN', 'LOG10', 'LOG2', 'LOG')}(ABS(${number()}) + 1)`,
    () => sql`${pick('CBRT', 'SIN', 'COS', 'ATAN', 'DEGREES', 'RADIANS', 'EXP')}(${number()} % 10)`,
    () => sql`${pick('POWER', 'ATAN2')}(ABS(${number()}) + 1, ${double()} % 3)`,
    () => sql`ROUND(${double()}, 1)`,
    () => sql`EXTRACT(EPOCH FROM ${pick(time(), sql`${time()} - ${time()}`)})`,
  ];
};

const FORMS = {
  BIGINT: integers,
  DOUBLE: doubles,
  [DECIMAL]: decimals,
  VARCHAR: texts,
  BOOLEAN: booleans,
  TIMESTAMP: times,
  [INEXACT]: inexact,
};
