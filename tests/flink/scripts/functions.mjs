// Percentiles, buckets, epoch numbers and regular expressions.

const named = expressions =>
  expressions
    .trim()
    .split(/;\s*/)
    .map((it, at) => `${it} AS c${at}`);
const each = expressions => `SELECT id, ${named(expressions)} FROM t`;
const byMinute = calls => `SELECT window_start, ${named(calls)}
  FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end`;

const withLineBreaks = row => (row.id % 5 ? row : { ...row, label: 'No\nway 7' });

export const SCRIPTS = {
  'functions: percentiles':
    byMinute(`PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY v); PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY price DESC);
    PERCENTILE(v, 1); QUANTILE_CONT(price, 0); QUANTILE_CONT(v, 0.75) FILTER (WHERE k = 'a')`),
  'functions: first and last by a time': byMinute('FIRST(v, ts); LAST(v, ts); LAST(k, v)'),
  'functions: buckets and epochs':
    each(`TIME_BUCKET('7 seconds', ts); TIME_BUCKET('1 week', ts); TIME_BUCKET('1 minute', ts, INTERVAL '-5' SECOND);
    TIME_BUCKET('2 days', CAST(ts AS DATE), DATE '2026-03-13'); EPOCH(ts) - 1773000000; EPOCH_MS(ts); UNIX_MILLIS(ts); EPOCH_US(ts); EPOCH_NS(ts);
    EPOCH_MS(v * INTERVAL '1' SECOND); EPOCH_MS(v); TIMESTAMP_MILLIS(v); TIMESTAMP_SECONDS(v); DATE_DIFF('minute', TIMESTAMP '2026-03-14 09:01:50', ts);
    DATE_DIFF('week', ts, ts + v * INTERVAL '40' HOUR); DATE_DIFF('quarter', ts, TIMESTAMPADD(MONTH, v, ts))`),
  'functions: zones':
    each(`CONVERT_TZ(ts, 'Asia/Tokyo', 'America/New_York'); CONVERT_TIMEZONE('UTC', 'Asia/Kolkata', ts);
    CONVERT_TZ(DATE_FORMAT(ts, 'yyyy-MM-dd HH:mm:ss.SSS'), 'UTC', 'Europe/Berlin')`),
  'functions: regular expressions': {
    script:
      each(String.raw`label ~ 'o.w'; REGEXP(label, k); REGEXP(label, ''); label ~ '(?i)^n|É'; label ~ '(?m)^way'; REGEXP_EXTRACT(label, '(\w+)\W(\w+)', g);
      REGEXP_EXTRACT(label, '\d+'); REGEXP_EXTRACT(label, '(x)|(o)', 1); REGEXP_REPLACE(label, '([ao])', '$1\1'); REGEXP_REPLACE(label, 'o*', '-')`),
    change: withLineBreaks,
  },
  'functions: patterns that are rewritten': {
    script:
      each(String.raw`label ~* '^no\M'; label !~* '[^a-z]'; label SIMILAR TO '(No|no)%[h7]'; label SIMILAR TO 'a\b|x,_,z'; label SIMILAR TO '%!%_' ESCAPE '!';
      REGEXP_EXTRACT(label, '\b(?:w|P)(.{1,2}?)[a-z]?(?:\s|$)', 1, 'i'); REGEXP_REPLACE(label, '^.|.$|[\\%]', '#', 'gm')`),
    change: withLineBreaks,
  },
};
