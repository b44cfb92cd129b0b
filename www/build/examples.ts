// Reads the examples. Each is a folder: script.sql, perhaps compare.sql, and a file for each input.
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'node:path';
import type { Example, ExampleGroup, PlaygroundDocument } from '../src/document.js';

const FOLDER = new URL('../examples/', import.meta.url);

/** The groups and titles of examples/menu.json, in its order. */
export function readExamples(): ExampleGroup[] {
  const menu = JSON.parse(readFileSync(new URL('menu.json', FOLDER), 'utf8')) as Record<
    string,
    Omit<Example, 'document'>[]
  >;
  return Object.entries(menu).map(([title, entries]) => ({
    title,
    examples: entries.map(entry => ({ ...entry, document: readExample(entry.id) })),
  }));
}

function readExample(id: string): PlaygroundDocument {
  const folder = new URL(`${id}/`, FOLDER);
  const read = (file: string) => readFileSync(new URL(file, folder), 'utf8').trimEnd();
  const [script, files] = [read('script.sql'), readdirSync(folder).sort()];
  // A file that an adapter names keeps its extension, which is what makes it a file to the playground.
  const input = (file: string) => ({
    name: script.includes(`'${file}'`) ? file : parse(file).name,
    text: read(file) + '\n',
  });
  return {
    script,
    ...(files.includes('compare.sql') ? { compare: read('compare.sql') } : {}),
    inputs: files.filter(file => !file.endsWith('.sql')).map(input),
  };
}
