// Brings our answer and Flink's into one form: rows of text, in a fixed order.

/** Flink rounds a sum of doubles at each row, so they are compared to this many digits. */
const DIGITS = 10;

const double = value => String(Number(Number(value).toPrecision(DIGITS)));

/** As `2026-03-14 09:00:00.5`, from any ISO spelling. */
function time(value) {
  const [, day, minute, second = ':00'] = /^(.*)T(\d\d:\d\d)(:[\d.]+)?Z?$/.exec(value);
  return `${day} ${minute}${second.replace(/\.0+$|(\.\d*?)0+$/, '$1')}`;
}

function asText(value, type) {
  if (value === null) return null;
  if (type === 'TIMESTAMP') return time(value);
  return /^(DOUBLE|DECIMAL)/.test(type) ? double(value) : String(value);
}

const inOrder = (rows, columns) =>
  rows.map(row => JSON.stringify(row.map((value, at) => asText(value, columns[at].type)))).sort();

/** `table` was queried with `timestamps: 'iso'`. */
export function ourRows({ rows, columns }) {
  return inOrder(
    rows.map(row => columns.map(({ name }) => row[name])),
    columns,
  );
}

export const flinkRows = ({ rows }, { columns }) => inOrder(rows, columns);
