// Lists source files and fingerprints them, so that work that is up to date is skipped.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { fromRoot } from './shell.mjs';

const NOT_SOURCE = new Set(['.git', 'node_modules', 'target', 'dist', 'generated']);

/**
 * The source files at or under `path`, by their paths from the root.
 * @type {(path: string) => string[]}
 */
export function sourceFiles(path) {
  const entry = statSync(fromRoot(path), { throwIfNoEntry: false });
  if (!entry?.isDirectory()) return entry ? [path] : [];
  const names = readdirSync(fromRoot(path)).filter(name => !NOT_SOURCE.has(name));
  return names.sort().flatMap(name => sourceFiles(posix.join(path, name)));
}

/**
 * Changes when a file's name or content does, or `settings`.
 * @type {(paths: string[], settings?: string) => string}
 */
export function fingerprint(paths, settings = '') {
  const hash = createHash('sha256').update(settings);
  for (const file of paths.flatMap(sourceFiles)) {
    hash.update(`\0${file}\0`).update(readFileSync(fromRoot(file)));
  }
  return hash.digest('hex');
}

/** @type {(file: string, content: string) => boolean} */
export const holds = (file, content) => existsSync(file) && readFileSync(file, 'utf8') === content;
