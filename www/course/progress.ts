// Keeps what a learner has done: in the browser if it allows that, and in memory in any case.
import { ifAllowed } from '../src/if-allowed.js';
import type { Inputs } from './lesson.js';

// The format's version is in the keys. Each lesson has a key of its own, so tabs don't overwrite each other.
const PROGRESS = 'tumblehop-1-lesson:';
const OWN_LESSON = 'tumblehop-1-lesson-file:';

export interface Progress {
  /** The prediction that was picked. */
  choice?: number | undefined;
  script?: string | undefined;
  /** A second script, if the learner compares two. */
  compare?: string | undefined;
  /** The task's rows, if the learner has edited them. */
  inputs?: Inputs | undefined;
  isSolved?: boolean;
}

const unstored = new Map<string, string>();

function read(key: string): string | undefined {
  return unstored.get(key) ?? ifAllowed(() => localStorage.getItem(key)) ?? undefined;
}

function write(key: string, value: string): void {
  try {
    localStorage.setItem(key, value);
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

function remove(key: string): void {
  unstored.delete(key);
  ifAllowed(() => localStorage.removeItem(key));
}

function keys(): string[] {
  return [...unstored.keys(), ...(ifAllowed(() => Object.keys(localStorage)) ?? [])];
}

function isInputs(value: unknown): value is Inputs {
  return (
    Array.isArray(value) &&
    value.every(input => typeof input?.name === 'string' && typeof input.text === 'string')
  );
}

export function progressOf(id: string): Progress {
  try {
    const { choice, script, compare, inputs, isSolved } = JSON.parse(
      read(PROGRESS + id) ?? '{}',
    ) as Record<string, unknown>;
    return {
      choice: typeof choice === 'number' ? choice : undefined,
      script: typeof script === 'string' ? script : undefined,
      compare: typeof compare === 'string' ? compare : undefined,
      inputs: isInputs(inputs) ? inputs : undefined,
      isSolved: isSolved === true,
    };
  } catch {
    return {};
  }
}

/** Tells whether it will outlast a reload. */
export function record(id: string, change: Progress): boolean {
  write(PROGRESS + id, JSON.stringify({ ...progressOf(id), ...change }));
  return !unstored.has(PROGRESS + id);
}

/** Does nothing if `to` has progress of its own. */
export function moveProgress(from: string, to: string): void {
  const progress = read(PROGRESS + from);
  if (progress === undefined || read(PROGRESS + to) !== undefined) return;
  write(PROGRESS + to, progress);
  if (!unstored.has(PROGRESS + to)) remove(PROGRESS + from);
}

/** Calls `listener` when another tab has stored work on this lesson. */
export function onProgressElsewhere(id: string, signal: AbortSignal, listener: () => void): void {
  const onStorage = ({ key }: StorageEvent) => key === PROGRESS + id && listener();
  addEventListener('storage', onStorage, { signal });
}

/** Of every lesson, a teacher's too. */
export function forgetAllProgress(): void {
  for (const key of keys()) if (key.startsWith(PROGRESS)) remove(key);
}

/** A lesson from a file can't be read again after a reload, so its text is kept. */
export function keepFile(id: string, markdown: string): void {
  write(OWN_LESSON + id, markdown);
}

export function keptFile(id: string): string | undefined {
  return read(OWN_LESSON + id);
}
