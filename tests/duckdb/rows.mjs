// The two input tables, and random values for them.
//
// Values are few, so that keys repeat and times tie or lie exactly on a bound. Doubles are
// quarters, so that their sums are exact in any order.

export const TABLES = ['a', 'b'];
export const COLUMNS = [
  { name: 'id', type: 'BIGINT' },
  { name: 'ts', type: 'TIMESTAMP' },
  { name: 'k', type: 'VARCHAR' },
  { name: 'n', type: 'BIGINT' },
  { name: 'x', type: 'DOUBLE' },
  { name: 'price', type: 'DECIMAL(12, 2)' },
  { name: 'flag', type: 'BOOLEAN' },
];

/** Ten minutes before 1970, a leap day's end, a new ISO year, and two changes of the clocks. */
const ERAS = [
  '1969-12-31T23:50',
  '2024-02-29T23:50',
  '2027-01-03T23:50',
  '2026-10-25T00:50',
  '2026-03-08T06:50',
];
const TEXTS = ['a', 'b', 'a', 'b', 'ab', 'B', '', ' a b ', 'é😀a', 'a_%', '12'];

export const randomEra = random => Date.parse(`${random.pick(ERAS)}Z`);

export function randomValue(random, type, era) {
  switch (type) {
    case 'BIGINT':
      return random.integer(-3, 6);
    case 'DOUBLE':
      return random.integer(-20, 40) / 4;
    case 'DECIMAL(12, 2)':
      return (random.integer(-300, 900) / random.pick([100, 20])).toFixed(2);
    case 'VARCHAR':
      return random.pick(TEXTS);
    case 'BOOLEAN':
      return random.oneIn(2);
    case 'TIMESTAMP': {
      const jitter = random.oneIn(5) ? random.pick([-1, 1, 12_345]) : 0;
      const time = new Date(era + random.integer(0, 40) * 30_000 + jitter);
      return time.toISOString().slice(0, -1).replace('T', ' ');
    }
  }
}

export function randomRow(random, id, era) {
  const value = ({ type }) => (random.oneIn(8) ? null : randomValue(random, type, era));
  return { ...Object.fromEntries(COLUMNS.map(column => [column.name, value(column)])), id };
}

export const literal = (value, type) =>
  `CAST(${typeof value === 'string' ? `'${value}'` : value} AS ${type})`;
