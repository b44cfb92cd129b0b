// Compares a learner's result with the wanted one: whether they match, and in which cells they do not.
import type { Still } from '../src/document.js';

/** Sums in another order may differ in the digits after these. */
const DIGITS = 12;
/** Matching columns is a search. This bounds it, for a result of many columns that are alike. */
const MOST_TRIALS = 10_000;
/** Pairing rows takes quadratic time. Unequal rows past these are marked whole. */
const MOST_PAIRED_ROWS = 200;

export type Result = Pick<Still, 'columns' | 'rows'>;

export interface Rule {
  /** Whether a column that has an expected column's name may stand for no other, nor another for it. */
  matchesNames?: boolean;
}

/** For each row, the positions of its cells that differ. */
export type DifferingCells = number[][];

/** Whether some of `actual`'s columns, in some order, hold just the rows of `expected`, in any order. */
export function hasRowsOf(actual: Result, expected: Result, rule: Rule = {}): boolean {
  if (actual.rows.length !== expected.rows.length) return false;
  const candidates = candidateColumns(actual, expected, rule);
  const projected = (result: Result, columns: number[]) => rowKeys(result, columns).sort().join();
  let trials = 0;
  const extend = (chosen: number[]): boolean => {
    const isAlike = projected(actual, chosen) === projected(expected, [...chosen.keys()]);
    if (!isAlike || ++trials > MOST_TRIALS) return false;
    const next = candidates[chosen.length];
    return !next || next.some(column => !chosen.includes(column) && extend([...chosen, column]));
  };
  return extend([]);
}

/** For each of `expected`'s columns, those of `actual` that may stand for it. */
function candidateColumns(actual: Result, expected: Result, { matchesNames }: Rule): number[][] {
  const all = [...actual.columns.keys()];
  if (!matchesNames) return expected.columns.map(() => all);
  const namesakes = expected.columns.map(name =>
    all.filter(column => isSameName(actual.columns[column]!, name)),
  );
  const others = all.filter(column => !namesakes.flat().includes(column));
  return namesakes.map(columns => (columns.length > 0 ? columns : others));
}

export interface Differences {
  actual: DifferingCells;
  expected: DifferingCells;
  /** The names of the expected columns for which `actual` has none. */
  missingColumns: string[];
}

/** Lines the results up as well as it can, and tells what is left over. Extra columns are no difference. */
export function differences(actual: Result, expected: Result, rule: Rule = {}): Differences {
  const pairs = pairColumns(actual, expected, rule);
  const [ours, theirs] = [[...pairs.values()], [...pairs.keys()]];
  const missing = [...expected.columns.keys()].filter(column => !pairs.has(column));
  // Every cell differs until its row has found a partner.
  const found: Differences = {
    actual: actual.rows.map(() => ours),
    expected: expected.rows.map(() => [...theirs, ...missing]),
    missingColumns: missing.map(column => expected.columns[column]!),
  };
  const unequalIn = (row: number, other: number) =>
    [...pairs].filter(
      ([their, our]) => cellKey(actual, row, our) !== cellKey(expected, other, their),
    );

  const equal = pairEqual(rowKeys(actual, ours), rowKeys(expected, theirs));
  const leftOver = ({ rows }: Result, paired: Set<number>) =>
    [...rows.keys()].filter(row => !paired.has(row)).slice(0, MOST_PAIRED_ROWS);
  const others = leftOver(expected, new Set(equal.values()));
  const similar = leftOver(actual, new Set(equal.keys())).flatMap(row =>
    others.map((other): Candidate => {
      // Of two equal cells the one further left counts for more, as keys come before totals.
      const unequal = unequalIn(row, other).map(([their]) => their);
      const same = theirs.filter(column => !unequal.includes(column));
      return [row, other, same.reduce((sum, column) => sum + 1 + 2 ** -(column + 1), 0)];
    }),
  );
  for (const [row, other] of [...equal, ...pairBest(similar.filter(([, , score]) => score > 0))]) {
    const unequal = unequalIn(row, other);
    found.actual[row] = unequal.map(([, our]) => our);
    found.expected[other] = [...unequal.map(([their]) => their), ...missing];
  }
  return found;
}

/** `actual`'s column for each of `expected`'s that has one: by their names, then by the values that they share. */
function pairColumns(actual: Result, expected: Result, rule: Rule): Map<number, number> {
  const candidates = candidateColumns(actual, expected, rule).flatMap((columns, their) =>
    columns.map((our): Candidate => {
      const shared = pairEqual(rowKeys(actual, [our]), rowKeys(expected, [their])).size;
      const isNamesake = isSameName(actual.columns[our]!, expected.columns[their]!);
      // A namesake beats values that are shared by chance, but not a column that has them all.
      const bonus = isNamesake ? Math.max(expected.rows.length - 0.5, 0.5) : 0;
      return [their, our, shared + bonus];
    }),
  );
  return pairBest(candidates);
}

type Candidate = [left: number, right: number, score: number];

/** Takes the highest scores first, and each position at most once. */
function pairBest(candidates: Candidate[]): Map<number, number> {
  const [pairs, taken] = [new Map<number, number>(), new Set<number>()];
  for (const [left, right] of candidates.toSorted((a, b) => b[2] - a[2])) {
    if (pairs.has(left) || taken.has(right)) continue;
    pairs.set(left, right);
    taken.add(right);
  }
  return pairs;
}

/** From positions in `left` to those of equal keys in `right`, each used once. */
function pairEqual(left: string[], right: string[]): Map<number, number> {
  const free = new Map<string, number[]>();
  for (const [at, key] of [...right.entries()].reverse()) {
    if (!free.has(key)) free.set(key, []);
    free.get(key)!.push(at);
  }
  const pairs = new Map<number, number>();
  for (const [at, key] of left.entries()) {
    const partner = free.get(key)?.pop();
    if (partner !== undefined) pairs.set(at, partner);
  }
  return pairs;
}

function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

function rowKeys(result: Result, columns: number[]): string[] {
  return result.rows.map((_, row) =>
    JSON.stringify(columns.map(column => cellKey(result, row, column))),
  );
}

/** 3, 3.0 and 3.00 are one answer. */
function cellKey({ rows }: Result, row: number, column: number): string | null {
  const value = rows[row]?.[column] ?? null;
  return value !== null && /^-?\d+\.\d+$/.test(value)
    ? String(Number(Number(value).toPrecision(DIGITS)))
    : value;
}
