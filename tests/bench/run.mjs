// `npm run bench -- [part…]`: prints each figure beside its goal, and fails if one is missed.
// The part `chart` is `jobs`, and also redraws the chart in the docs.
import { writeFileSync } from 'node:fs';
import * as api from 'tumblehop';
import { inChromium } from './browser.mjs';
import { chart } from './chart.mjs';
import { peakMemory, size, smallQuery, startUp } from './footprint.mjs';
import { growth } from './growth.mjs';
import { held } from './held.mjs';
import { compareJobs } from './jobs.mjs';
import { againstRxJS } from './live.mjs';
import { duckDBInNode } from './peers/duckdb-node.mjs';
import { scaling } from './scaling.mjs';
import { snapshots } from './snapshots.mjs';

const asked = process.argv.slice(2);

async function jobs() {
  const { figures, times } = compareJobs(api, await duckDBInNode());
  if (asked.includes('chart'))
    writeFileSync(new URL('../../docs/images/performance.svg', import.meta.url), chart(times));
  return figures;
}

const PARTS = {
  jobs,
  chromium: inChromium,
  live: againstRxJS,
  small: smallQuery,
  start: startUp,
  memory: peakMemory,
  size,
  growth,
  held,
  scaling,
  snapshots,
};

for (const name of asked.length ? asked : Object.keys(PARTS)) {
  const part = name === 'chart' ? jobs : PARTS[name];
  if (!part)
    throw new Error(
      `There is no part ${name}. There are: chart, ${Object.keys(PARTS).join(', ')}.`,
    );
  console.log(`\n${name}`);
  for (const { name, value, detail, goal, isMet } of await part()) {
    const bounds = Object.entries(goal).map(
      ([side, bound]) => ` (at ${side} ${+bound.toFixed(2)})`,
    );
    const line = `${isMet ? '  ok  ' : 'MISSED'} ${name}: ${value.toFixed(2)}${bounds.join('')}`;
    console.log(`${line}\n       ${detail}`);
    if (!isMet) process.exitCode = 1;
  }
}
process.exit();
