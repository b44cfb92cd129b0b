// Runs each query here and on Apache Spark, and compares the rows. `npm run test:spark` starts it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { query } from 'tumblehop';
import { queries } from './queries.mjs';

function runOnSpark() {
  const folder = mkdtempSync(join(tmpdir(), 'tumblehop-spark-'));
  try {
    writeFileSync(join(folder, 'queries.json'), JSON.stringify(queries));
    const program = fileURLToPath(new URL('run_queries.py', import.meta.url));
    execFileSync(process.env.PYTHON, [program, folder], { cwd: folder, stdio: 'pipe' });
    return JSON.parse(readFileSync(join(folder, 'results.json'), 'utf8'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Every column is cast to text on both sides, which keeps the microseconds of a time. */
function runHere({ sql, rows, delay }, columns) {
  const lateness = delay ? `LATENESS INTERVAL '${delay}'` : '';
  const texts = columns.map(name => `CAST("${name}" AS VARCHAR)`);
  const script = `CREATE TABLE t (ts TIMESTAMP ${lateness}, k VARCHAR, v BIGINT);
    SELECT ${texts.join(', ')} FROM (${sql} ${delay ? 'EMIT FINAL' : ''})`;
  return query(script, { t: rows }).rows.map(row => Object.values(row));
}

const sorted = rows => rows.map(row => JSON.stringify(row)).sort();

runOnSpark().forEach(({ error, columns, rows }, position) => {
  test(queries[position].name, () => {
    assert.equal(error, undefined);
    assert.notEqual(rows.length, 0);
    assert.deepEqual(sorted(runHere(queries[position], columns)), sorted(rows));
  });
});
