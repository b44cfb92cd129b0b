// `--explain`: prints the script's plan.
import { pack } from '../packed-strings.js';
import type { Job } from '../replay.js';
import { escapeControls, print } from './terminal.js';

export async function printPlan({ engine, script, inputs, settings }: Job): Promise<void> {
  const names = pack(inputs.map(([name]) => name));
  const sources = inputs.map(([, source]) => source);
  const plan = engine.call(wasm => wasm.explain(script, names, sources, settings, Date.now()));
  // Column names come from the data, and may hold control characters.
  await print(`${plan.trimEnd().split('\n').map(escapeControls).join('\n')}\n`);
}
