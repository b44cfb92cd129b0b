// Watermarks with their clauses, emit policies, and times that are computed.

const seconds = count => `INTERVAL '${count}' SECOND`;
const marked = clauses => `, WATERMARK FOR ts AS ts - ${seconds(10)} ${clauses}`;
const tumble = (table, time, size) =>
  `TABLE(TUMBLE(TABLE ${table}, DESCRIPTOR(${time}), ${seconds(size)}))`;
const totals = from =>
  `SELECT k, window_start, window_end, COUNT(*) AS n FROM ${from} GROUP BY k, window_start, window_end`;
const minutes = totals(tumble('t', 'ts', 30));

export const SCRIPTS = {
  'watermarks: allowed lateness, on time and early': {
    script: `${minutes} EMIT EVERY ${seconds(5)}, ON TIME`,
    ending: marked(`ALLOWED LATENESS ${seconds(15)}`),
  },
  'watermarks: an idle timeout': { script: minutes, ending: marked(`IDLE INTERVAL '1' HOUR`) },
  'watermarks: partitions': {
    script: minutes,
    ending: marked(`PER (g) PARTITIONS 3 ALLOWED LATENESS ${seconds(10)}`),
    punctual: true,
  },
  'watermarks: a truncated time':
    "SELECT DATE_TRUNC('minute', ts) AS began, COUNT(*) AS n FROM t GROUP BY 1 EMIT FINAL",
  'watermarks: sessions over final windows': `
    CREATE VIEW fine AS SELECT k, window_time AS moment FROM ${tumble('t', 'ts', 10)}
    GROUP BY k, window_start, window_end, window_time EMIT FINAL;
    ${totals(`TABLE(SESSION(TABLE fine, DESCRIPTOR(moment), DESCRIPTOR(k), ${seconds(25)}))`)}`,
};
