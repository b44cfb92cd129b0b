// `explain`: describes a script's plan without running it.
import { expectString } from './create-error.js';
import { withOneShotEngine } from './engine.js';
import { toWasmInputs } from './input/data.js';
import type { OpenOptions } from './live/types.js';
import { readOptions } from './option-readers.js';
import { OPEN_OPTIONS, QUERY_OPTIONS, toSettings } from './options.js';
import type { Inputs, QueryOptions } from './types.js';

/**
 * The plan that `open` would run, or with `output` that of `query`: each step with its key, its
 * watermark, when its rows are final and what state it keeps. The wording may change in any release.
 * @example
 * const plan = explain('SELECT page, COUNT(*) FROM clicks GROUP BY page', { clicks: [{ page: '/' }] });
 * plan.includes('state:'); // true
 */
export function explain(
  script: string,
  inputs?: Inputs,
  options?: Omit<OpenOptions, 'restore'> & QueryOptions,
): string {
  expectString('The script', script);
  const read = readOptions('options', options, { ...OPEN_OPTIONS, output: QUERY_OPTIONS.output });
  return withOneShotEngine((wasm, engine) => {
    const settings = toSettings(engine, read);
    return wasm.explain(script, ...toWasmInputs(engine, inputs, settings), settings, Date.now());
  });
}
