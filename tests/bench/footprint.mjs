// What it costs to have the engine at all: a small query, starting up, memory and download.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import * as api from 'tumblehop';
import { figure, medians, ms, race } from './measure.mjs';
import { duckDBInNode } from './peers/duckdb-node.mjs';
import { FORMS, JOBS, fingerprint, makeTrades, tumblehop } from './trades.mjs';

const REPEATS = 200;

function inNewProcess(...args) {
  const script = fileURLToPath(new URL('fresh.mjs', import.meta.url));
  return Number(
    execFileSync(process.execPath, ['--expose-gc', script, ...args], { encoding: 'utf8' }),
  );
}

export async function smallQuery() {
  const rows = makeTrades(100)('objects');
  const runs = [tumblehop(api), await duckDBInNode()].map(
    contender => () => contender('tumble', 'objects', rows),
  );
  if (fingerprint(runs[0]()) !== fingerprint(runs[1]()))
    throw new Error('The small results differ.');
  const [ours, duck] = race(runs.map(run => () => Array.from({ length: REPEATS }, run))).map(
    time => time / REPEATS,
  );
  return [
    figure('A query of 100 rows against DuckDB-Wasm', duck / ours, `${ms(ours)} to ${ms(duck)}`, {
      least: 10,
    }),
  ];
}

export function startUp() {
  const [ours, theirs] = medians(
    ['tumblehop', 'sql.js'].map(name => () => inNewProcess('start', name)),
    15,
  );
  return [
    figure('Import to first result against sql.js', theirs / ours, `${ms(ours)} to ${ms(theirs)}`, {
      least: 1,
    }),
  ];
}

export function peakMemory() {
  return FORMS.map(form => {
    const peak = name =>
      Math.max(...Object.keys(JOBS).map(job => inNewProcess('memory', name, job, form)));
    const [ours, duck] = ['tumblehop', 'duckdb'].map(peak);
    const detail = `${(ours / 1e6).toFixed(0)} MB to ${(duck / 1e6).toFixed(0)} MB, in the hungriest job`;
    return figure(`Peak memory against DuckDB-Wasm, from ${form}`, ours / duck, detail, {
      most: 0.5,
    });
  });
}

export function size() {
  const wasm = readFileSync(createRequire(import.meta.url).resolve('tumblehop/wasm'));
  const detail = `${(wasm.length / 1000).toFixed(0)} kB before gzip`;
  return [
    figure('The wasm, gzipped, in kB', gzipSync(wasm, { level: 9 }).length / 1000, detail, {
      most: 350,
    }),
  ];
}
