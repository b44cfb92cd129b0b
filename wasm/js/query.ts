// `query` and `check`: the synchronous one-shot calls.
import { withOneShotEngine } from './engine.js';
import { expectString, readError } from './create-error.js';
import { toWasmInputs } from './input/data.js';
import { readOptions } from './option-readers.js';
import { COMMON_OPTIONS, QUERY_OPTIONS, toSettings } from './options.js';
import { toDiagnostic } from './output/report.js';
import { toResult, wantsAllOutputs } from './output/results.js';
import type {
  OutputName,
  OutputRow,
  ScriptTypes,
  TypedInputs,
  TypedScript,
  TypedTables,
  UntypedScript,
} from './script-types.js';
import type { Diagnostic, Inputs, Options, QueryOptions, Row, Table } from './types.js';

/** With a type for the script, every output by its name. */
export function query<S extends ScriptTypes = never>(
  script: TypedScript<S>,
  inputs: TypedInputs<S>,
  options: Omit<QueryOptions, 'output'> & { allOutputs: true },
): TypedTables<S>;
/** With a type for the script, its last output, or the one that `Name` and `output` both name. */
export function query<
  S extends ScriptTypes = never,
  Name extends OutputName<S> | S['lastOutput'] = S['lastOutput'],
>(
  script: TypedScript<S>,
  inputs?: TypedInputs<S>,
  options?: QueryOptions & { output?: Name },
): Table<OutputRow<S, Name>>;
/** Every output by its name, from one run. */
export function query<R = Row>(
  script: UntypedScript<R>,
  inputs: Inputs | undefined,
  options: Omit<QueryOptions, 'output'> & { allOutputs: true },
): Record<string, Table<R>>;
/**
 * Replays the inputs to their end, and returns the script's last output or the one that is named.
 * @example
 * const clicks = [{ at: '2026-03-04 10:00:05' }, { at: '2026-03-04 10:00:40' }];
 * const script = `SELECT window_start, COUNT(*) AS n
 *   FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(at), INTERVAL '1' MINUTE))
 *   GROUP BY window_start`;
 * query(script, { clicks }).rows; // [{ window_start: new Date('2026-03-04T10:00Z'), n: 2 }]
 */
export function query<R = Row>(
  script: UntypedScript<R>,
  inputs?: Inputs,
  options?: QueryOptions,
): Table<R>;
export function query(script: string, inputs?: unknown, options?: unknown): unknown {
  expectString('The script', script);
  const read = readOptions('options', options, QUERY_OPTIONS);
  return withOneShotEngine((wasm, engine) => {
    const settings = toSettings(engine, read);
    const wasmInputs = toWasmInputs(engine, inputs, settings);
    const allOutputs = wantsAllOutputs(settings);
    const run = new wasm.Query(script, ...wasmInputs, settings, allOutputs);
    return toResult((allOutputs ? run.finishAll() : run.finish()) as never, settings);
  });
}

/**
 * Every problem in a script, without running it and without throwing.
 * @example
 * const [problem] = check('SELECT nme FROM people', { people: [{ name: 'ann' }] });
 * problem?.code; // 'unknown-column'
 */
export function check(script: string, inputs?: Inputs, options?: Options): Diagnostic[] {
  try {
    expectString('The script', script);
    const read = readOptions('options', options, COMMON_OPTIONS);
    return withOneShotEngine((wasm, engine) => {
      const settings = toSettings(engine, read);
      return wasm
        .check(script, ...toWasmInputs(engine, inputs, settings), settings)
        .map(toDiagnostic);
    });
  } catch (error) {
    return [readError('the arguments', error, 'argument').diagnostic];
  }
}
