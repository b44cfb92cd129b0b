// Samples as people have them. Flink reads each as it is, with the table that was exported from it.
//
//   sample     a file's text, or objects, which stand for their JSON lines
//   script     by default windows over every column, with a watermark
//   setting    goes before the script
import { prepare } from './rows.mjs';

const ROWS = prepare('samples', 'TABLE t').inputs.t.slice(0, 40);

const declared = (more = '') => `CREATE TABLE t (k VARCHAR, v BIGINT, cost DECIMAL(10, 2), ${more}
  ts TIMESTAMP LATENESS INTERVAL '20' SECOND);`;
const windows = (more = '') => `SELECT k, window_start, COUNT(*) AS n, SUM(v) AS total,
  SUM(cost) AS cost, MAX(ts) AS latest ${more}
  FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '30' SECOND)) GROUP BY k, window_start`;
export const WINDOWS = declared() + windows();

const iso = time => time.toISOString();
const sqlTime = time => iso(time).replace('T', ' ').replace('Z', '');
const epoch = (time, digits) => BigInt(+time) * 10n ** BigInt(digits - 3);

const ZONES = { '+01:00': 60, '-03:30': -210, '+0545': 345, '-11': -660, Z: 0, ' -00:30': -30 };
function inZone({ id, ts }) {
  const [zone, minutes] = Object.entries(ZONES)[id % 6];
  return iso(new Date(+ts + minutes * 60_000)).replace('Z', zone);
}

/** The rows, each with the fields that `change` gives it. */
const rows = (change = () => ({})) =>
  ROWS.map(row => ({ k: row.k, v: row.v, cost: row.cost, ts: row.ts, ...change(row) }));

const withBigInts = (_, value) => (typeof value === 'bigint' ? `#${value}#` : value);
export const jsonLines = objects =>
  objects.map(row => `${JSON.stringify(row, withBigInts).replace(/"#|#"/g, '')}\n`).join('');
const json = change => jsonLines(rows(change));

function csv(header, cells, delimiter = ',', end = '\n') {
  return [header, ...ROWS.map(cells)].map(row => row.join(delimiter) + end).join('');
}

const unit = name => `SET epoch_unit = '${name}';`;

export const SAMPLES = {
  'basics: a sample of JSON with offsets, and keys in another case': {
    sample: json(row => ({ ts: inZone(row), ...(row.id % 3 && { k: undefined, K: row.k }) })),
  },
  'basics: a sample of CSV with a header, in another order and with more columns': {
    sample: csv(['TS', 'note', 'cost', 'v', 'k'], it => [
      iso(it.ts),
      '"a, ""b"""',
      it.cost,
      it.v,
      it.k,
    ]),
  },

  'formats: objects with Dates': { sample: rows() },
  'formats: objects with numbers for times': { sample: rows(row => ({ ts: +row.ts })) },
  'formats: JSON with T and Z, blank lines, and no declaration': {
    sample: json().replaceAll('\n', '\r\n\r\n'),
    script: windows(),
  },
  'formats: JSON with every key in upper case': {
    sample: json(row => ({ ts: sqlTime(row.ts) })).replace(/"\w+":/g, key => key.toUpperCase()),
  },
  'formats: JSON with mixed spellings of times, and NULL times': {
    sample: json(row => {
      const [text, minute] = [iso(row.ts), iso(row.ts).slice(0, 16)];
      const times = [text, inZone(row), +row.ts, null, minute, `${minute}+00:00`, ''];
      return { ts: [...times, text.slice(0, 10), ` ${sqlTime(row.ts)}`][row.id % 9] };
    }),
    script: windows().replace('TABLE t', '(SELECT * FROM t WHERE v IS NOT NULL)'),
    setting: declared().replace("'20' SECOND", "'1' DAY"),
  },
  'formats: JSON with microseconds and offsets': {
    sample: json(row => ({ ts: inZone(row).replace(/\.\d{3}/, '$&123456') })),
  },
  'formats: epoch seconds': {
    sample: json(row => ({ ts: row.ts / 1000 })),
    setting: unit('s'),
  },
  'formats: epoch milliseconds, and no declaration': {
    sample: json(row => ({ ts: +row.ts })),
    script: windows(),
  },
  'formats: epoch microseconds': {
    sample: json(row => ({ ts: epoch(row.ts, 6) + 7n })),
    setting: unit('us'),
  },
  'formats: epoch nanoseconds': {
    sample: json(row => ({ ts: epoch(row.ts, 9) + 999n })),
    setting: unit('ns'),
  },
  'formats: CSV with semicolons, a byte order mark, CRLF and epoch seconds': {
    sample: `\ufeff${csv(['ts', 'k', 'v', 'cost', ''], it => [Math.floor(it.ts / 1000), it.k, it.v, it.cost, ''], ';', '\r\n')}`,
    setting: unit('s'),
  },
  'formats: CSV with tabs, a repeated name and no declaration': {
    sample: csv(
      ['k', 'v', 'v', '', 'cost', 'ts'],
      it => [it.k, it.v, it.g, it.id, it.cost, sqlTime(it.ts)],
      '\t',
    ),
    script: windows(', SUM(v_2) AS second, SUM(column4) AS unnamed'),
  },
  'formats: CSV with bars, spaces, NULL as a word and a missing column': {
    sample: csv(
      ['k', '"v"', 'ts'],
      it => [it.k ?? 'NULL', it.v?.toFixed(1) ?? 'NULL', inZone(it)],
      ' | ',
    ),
  },
  'formats: CSV with booleans and dates, a computed column and sessions': {
    sample: csv(['k', 'ok', 'day', 'seen', 'ts'], it => [
      it.k,
      ['yes', '0', '1', ''][it.id % 4],
      '2026-03-01',
      inZone(it),
      iso(it.ts),
    ]),
    script: `CREATE TABLE t (k VARCHAR, ok BOOLEAN, day DATE, seen DATE, ts TIMESTAMP,
        due AS ts + INTERVAL '5' SECOND, WATERMARK FOR due AS due - INTERVAL '20' SECOND);
      SELECT k, window_end, COUNT_IF(ok) AS n, MAX(day) AS day, MIN(seen) AS seen
      FROM TABLE(SESSION(TABLE t, DESCRIPTOR(due), DESCRIPTOR(k), INTERVAL '20' SECOND))
      GROUP BY k, window_end`,
  },
  'formats: CSV with a header, under a running total': {
    sample: csv(['v', 'ts'], it => [it.v, iso(new Date(1e12 + it.id * 1000))]),
    script: 'SELECT ts, SUM(v) OVER (ORDER BY ts) AS total FROM t WHERE v > 0',
  },
  'formats: CSV of text alone, with a row that is partly like its header': {
    sample: 'who,where\nwho,Oslo\nAnn,where\n,"Rome"\n',
    script: 'SELECT * FROM t',
  },
  'formats: CSV whose names are spelt like its values': {
    sample: 'y,2026,k\ny,2026,a\nn,2026,k\ny,1,k\n',
    script: 'CREATE TABLE t (y BOOLEAN, "2026" BIGINT, k VARCHAR); SELECT * FROM t',
  },
  "formats: an adapter's CSV, by position": {
    sample: csv(['Key', 'Value', 'Cost', 'When'], it => [it.k, it.v, it.cost, sqlTime(it.ts)], '~'),
    script: `CREATE INPUT STREAM t SCHEMA (k string, v integer, cost money(2), ts msdate);
      ATTACH INPUT ADAPTER a TYPE dsv_in TO t PROPERTIES delimiter = '~', hasHeader = true;
      ${windows()}`,
  },
};

export const scriptOf = ({ setting = '', script = WINDOWS }) =>
  `SET semantics = 'flink'; ${setting} ${script}`;
