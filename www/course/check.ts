// Checks a learner's script by running it beside the solution, on rows that they have seen and rows that they have not.
import type { PlaygroundDocument, Still, StillOptions } from '../src/document.js';
import type { Inputs, Task } from './lesson.js';

/** The pictures are not used, so any width will do. */
const WIDTH = 600;
/** Sums in another order may differ in the digits after these. */
const DIGITS = 12;
/** Matching columns is a search. This bounds it, for a result of many columns that are alike. */
const MOST_TRIALS = 10_000;

type Run = (document: PlaygroundDocument, options: StillOptions) => Still | Promise<Still>;
type Result = Pick<Still, 'columns' | 'rows'>;

export interface Difference {
  kind: 'differs';
  inputs: Inputs;
  isUnseen: boolean;
  /** Undefined for the end. */
  step: number | undefined;
  actual: Result;
  expected: Result;
}

export type Verdict = { kind: 'right' } | { kind: 'error'; message: string } | Difference;

export async function check(task: Task, script: string, run: Run): Promise<Verdict> {
  for (const inputs of [task.inputs, ...task.unseen]) {
    const at = async (step?: number) => ({
      step,
      expected: await run({ script: task.solution, inputs }, { width: WIDTH, step }),
      actual: await run({ script, inputs }, { width: WIDTH, step }),
    });
    const end = await at();
    const [broken, error] = [errorIn(end.expected), errorIn(end.actual)];
    if (broken)
      return { kind: 'error', message: `The lesson's own solution does not run. ${broken}` };
    if (error) return { kind: 'error', message: error };

    const moments = [end];
    for (let step = 1; task.isCheckedEveryStep && step < end.expected.steps; step++)
      moments.push(await at(step));
    const wrong = moments.find(({ actual, expected }) => !hasRowsOf(actual, expected));
    if (wrong) return { kind: 'differs', inputs, isUnseen: inputs !== task.inputs, ...wrong };
  }
  return { kind: 'right' };
}

function errorIn({ problems }: Still): string | undefined {
  const error = problems.find(({ severity }) => severity === 'error');
  return error && [error.message, error.hint].filter(Boolean).join(' ');
}

/** Whether some of `actual`'s columns, in some order, hold just the rows of `expected`, in any order. */
export function hasRowsOf(actual: Result, expected: Result): boolean {
  if (actual.rows.length !== expected.rows.length) return false;
  const projected = ({ rows }: Result, columns: number[]) =>
    rows
      .map(row => JSON.stringify(columns.map(column => comparable(row[column] ?? null))))
      .sort()
      .join();
  let trials = 0;
  const extend = (chosen: number[]): boolean => {
    const isAlike = projected(actual, chosen) === projected(expected, [...chosen.keys()]);
    if (!isAlike || ++trials > MOST_TRIALS) return false;
    if (chosen.length === expected.columns.length) return true;
    return actual.columns.some(
      (_, column) => !chosen.includes(column) && extend([...chosen, column]),
    );
  };
  return extend([]);
}

/** 3, 3.0 and 3.00 are one answer. */
function comparable(value: string | null): string | number | null {
  return value !== null && /^-?\d+\.\d+$/.test(value)
    ? String(Number(Number(value).toPrecision(DIGITS)))
    : value;
}
