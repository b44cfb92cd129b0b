// A build step that runs only when what it reads has changed.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fingerprint, holds } from './files.mjs';
import { fromRoot, say } from './shell.mjs';

/** `quick` skips link-time optimisation and wasm-opt: the same behaviour, larger and slower. */
export type Mode = 'release' | 'quick';

interface Step {
  /** What is built, to follow "Building". */
  what: string;
  /** Files and folders, from the root. They include the scripts that do the building. */
  reads: string[];
  /** The folder that the step fills. */
  writes: string;
  mode: Mode;
}

export async function step(
  { what, reads, writes, mode }: Step,
  build: () => void | Promise<void>,
): Promise<void> {
  const stamp = fromRoot('target', 'stamps', writes.replaceAll('/', '-'));
  const wanted = fingerprint(reads, mode);
  if (existsSync(fromRoot(writes)) && holds(stamp, wanted)) return say(`Up to date: ${what}`);
  say(`Building ${what}${mode === 'quick' ? ' (quick)' : ''}`);
  rmSync(stamp, { force: true });
  await build();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, wanted);
}
