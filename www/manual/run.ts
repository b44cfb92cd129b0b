// Runs the playground's engine in Node, so that a page has its pictures and results without JavaScript.
import { readFileSync } from 'node:fs';
import { zoneOffset } from '../../wasm/js/zones.js';
import { initSync, Runner } from '../generated/playground.js';
import type { PlaygroundDocument, Still, StillOptions } from '../src/document.js';

initSync({ module: readFileSync(new URL('../generated/playground_bg.wasm', import.meta.url)) });
const runner = new Runner(zoneOffset, () => undefined);

export function still(document: PlaygroundDocument, options: StillOptions): Still {
  return runner.still(document, options) as Still;
}
