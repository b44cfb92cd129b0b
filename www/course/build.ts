// Reads the built-in lessons, and makes the page that plays them.
import { readdirSync, readFileSync } from 'node:fs';
import { layout } from '../manual/layout.js';
import { parseLesson } from './lesson.js';

const LESSONS = new URL('../lessons/', import.meta.url);

/** Each one's Markdown by its id, in order. A lesson that does not parse fails the build. */
export function readLessons(): Record<string, string> {
  const read = (file: string): [string, string] => {
    const markdown = readFileSync(new URL(file, LESSONS), 'utf8');
    try {
      parseLesson(markdown);
    } catch (cause) {
      throw new Error(`lessons/${file}: ${(cause as Error).message}`, { cause });
    }
    return [file.slice(0, -3), markdown];
  };
  return Object.fromEntries(
    readdirSync(LESSONS)
      .filter(file => file.endsWith('.md'))
      .sort()
      .map(read),
  );
}

export function coursePage(): string {
  return layout({
    title: 'Lessons',
    description: 'Learn stream windows in five-minute lessons: predict, watch, then mend a script.',
    bundle: 'course',
    body: readFileSync(new URL('home.html', import.meta.url), 'utf8'),
  });
}
