// What `query` and `queryAsync` return: one table, or with `allOutputs` each by its name.
import { createError } from '../create-error.js';
import type { Settings } from '../options.js';
import { toReport, type RawReport } from './report.js';
import { ResultTable } from './table.js';
import type { RawTable } from './values.js';

export function wantsAllOutputs({ allOutputs = false, output }: Settings): boolean {
  if (allOutputs && output !== undefined) {
    throw createError('argument', 'The options output and allOutputs exclude each other.');
  }
  return allOutputs;
}

export function toResult([raw, ...tables]: [RawReport, ...RawTable[]], settings: Settings) {
  const { timestamps, decimals } = settings;
  const report = toReport(raw, timestamps, decimals);
  const toTable = (table: RawTable) => new ResultTable(table, timestamps, { decimals, report });
  if (!settings.allOutputs) return toTable(tables[0]!);
  return Object.fromEntries(tables.map(table => [table.name, toTable(table)]));
}
