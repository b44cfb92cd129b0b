// Finds a lesson by its id: a built-in lesson's name, a web address, or `file:` and a file's name.
import sources from 'build:lessons';
import { LARGEST_LESSON, type Lesson, parseLesson, TOO_LARGE } from './lesson.js';
import { keepFile, keptFile } from './progress.js';

const UNREACHABLE =
  'The lesson could not be fetched. Its host may be down, or may not allow cross-origin requests. ' +
  'Download it, and open it as a file.';

export interface Entry extends Lesson {
  id: string;
  /** From 1. Only a built-in lesson has one. */
  number?: number;
}

export const COURSE: Entry[] = Object.entries(sources).map(([id, markdown], at) => ({
  ...parseLesson(markdown),
  id,
  number: at + 1,
}));

export function neighbour({ number }: Entry, by: number): Entry | undefined {
  return number === undefined ? undefined : COURSE[number - 1 + by];
}

export function numberedTitle({ number, title }: Entry): string {
  return number === undefined ? title : `${number}. ${title}`;
}

/** Rejects with a message for the user. */
export async function findLesson(id: string): Promise<Entry> {
  const builtIn = COURSE.find(lesson => lesson.id === id);
  if (builtIn) return builtIn;
  const markdown = /^https?:\/\//i.test(id) ? await download(id) : keptFile(id);
  if (markdown === undefined)
    throw new Error('There is no such lesson here. If it came from a file, open that again.');
  return { ...parseLesson(markdown), id };
}

/** Gives the id to find it by. */
export async function addFile(file: File): Promise<string> {
  if (file.size > LARGEST_LESSON) throw new Error(TOO_LARGE);
  const [id, markdown] = [`file:${file.name}`, await file.text()];
  parseLesson(markdown);
  keepFile(id, markdown);
  return id;
}

async function download(address: string): Promise<string> {
  const response = await fetch(address, {
    credentials: 'omit',
    referrerPolicy: 'no-referrer',
  }).catch((cause: unknown) => {
    throw new Error(UNREACHABLE, { cause });
  });
  if (!response.ok || !response.body)
    throw new Error(`The lesson's host answered ${response.status}.`);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    text += piece.value;
    if (text.length > LARGEST_LESSON) {
      await reader.cancel();
      throw new Error(TOO_LARGE);
    }
  }
  return text;
}
