// What the export does with functions that Flink lacks or reads otherwise. It needs no Flink.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toFlinkSQL } from 'tumblehop/flink';

const exported = value =>
  toFlinkSQL(`CREATE TABLE t (k VARCHAR, v BIGINT, ts TIMESTAMP); SELECT ${value} AS c FROM t`).sql;

test('a function that Flink lacks is refused by name', () => {
  for (const [value, message] of [
    ['APPROX_PERCENTILE(v, 0.5)', /PERCENTILE_DISC/],
    ['MODE(k)', /MODE/],
    ['CORR(v, v)', /CORR/],
    ['REGR_SLOPE(v, v)', /REGR_SLOPE/],
    ['WIDTH_BUCKET(v, 0, 10, 5)', /WIDTH_BUCKET/],
    ["TIME_BUCKET('1 month', ts)", /TIME_BUCKET/],
    ["REGEXP_REPLACE(k, 'a', 'b')", /replaces every match/],
    ["REGEXP_REPLACE(k, '(a)', '\\1', 'g')", /plain text/],
    ['k ~ k', /constant pattern/],
  ]) {
    assert.throws(() => exported(value), { code: 'unsupported', message }, value);
  }
});

test("a pattern keeps PostgreSQL's meaning in Java", () => {
  assert.ok(exported("k ~ 'a.[[:digit:]]+$'").includes(String.raw`'a(?s:.)[0-9]+\z'`));
});
