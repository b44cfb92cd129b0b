// Keeps what a learner has done: in the browser if it allows that, and in memory in any case.

// The format's version is in the keys. Each lesson has a key of its own, so tabs don't overwrite each other.
const PROGRESS = 'tumblehop-1-lesson:';
const OWN_LESSON = 'tumblehop-1-lesson-file:';

export interface Progress {
  /** The prediction that was picked. */
  choice?: number | undefined;
  script?: string | undefined;
  isSolved?: boolean;
}

const unstored = new Map<string, string>();

function read(key: string): string | undefined {
  try {
    return unstored.get(key) ?? localStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

function write(key: string, value: string): void {
  try {
    localStorage.setItem(key, value);
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

export function progressOf(id: string): Progress {
  try {
    const { choice, script, isSolved } = JSON.parse(read(PROGRESS + id) ?? '{}') as Record<
      string,
      unknown
    >;
    return {
      choice: typeof choice === 'number' ? choice : undefined,
      script: typeof script === 'string' ? script : undefined,
      isSolved: isSolved === true,
    };
  } catch {
    return {};
  }
}

export function record(id: string, change: Progress): void {
  write(PROGRESS + id, JSON.stringify({ ...progressOf(id), ...change }));
}

export function forget(id: string): void {
  write(PROGRESS + id, '{}');
}

/** A lesson from a file can't be read again after a reload, so its text is kept. */
export function keepFile(id: string, markdown: string): void {
  write(OWN_LESSON + id, markdown);
}

export function keptFile(id: string): string | undefined {
  return read(OWN_LESSON + id);
}
