// `query` and `check`: the synchronous one-shot calls.
import { withOneShotEngine } from './engine.js';
import { expectString, readError } from './create-error.js';
import { toWasmInputs } from './input/data.js';
import { readOptions } from './option-readers.js';
import { COMMON_OPTIONS, QUERY_OPTIONS, toSettings } from './options.js';
import { toDiagnostic, toReport } from './output/report.js';
import { ResultTable } from './output/table.js';
import type { Diagnostic, Inputs, Options, QueryOptions, Row, Table } from './types.js';

/**
 * Replays the inputs to their end, and returns the script's last output or the one that is named.
 * @example
 * const clicks = [{ at: '2026-03-04 10:00:05' }, { at: '2026-03-04 10:00:40' }];
 * const script = `SELECT window_start, COUNT(*) AS n
 *   FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(at), INTERVAL '1' MINUTE))
 *   GROUP BY window_start`;
 * query(script, { clicks }).rows; // [{ window_start: new Date('2026-03-04T10:00Z'), n: 2 }]
 */
export function query<R = Row>(script: string, inputs?: Inputs, options?: QueryOptions): Table<R> {
  expectString('The script', script);
  const read = readOptions('options', options, QUERY_OPTIONS);
  return withOneShotEngine((wasm, engine) => {
    const settings = toSettings(engine, read);
    const wasmInputs = toWasmInputs(engine, inputs, settings);
    const [report, table] = new wasm.Query(script, ...wasmInputs, settings, false).finish();
    return new ResultTable<R>(table, settings.timestamps, toReport(report, settings.timestamps));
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
