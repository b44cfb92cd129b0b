// How the package's wasm is compiled to be both fast and small.
import { buildSync } from 'esbuild';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fingerprint } from '../support/files.mjs';
import { fromRoot } from '../support/shell.mjs';

export const TUNING = 'scripts/tuning';

const FLAGS = [
  '-Ctarget-feature=+simd128',
  // These names spell out a generic function's types, so `hot.ts` finds its copies too.
  '-Csymbol-mangling-version=v0',
  // Left alone, inlining and unrolling would add a fifth to the size for little speed.
  '-Cllvm-args=--inline-threshold=15',
  '-Cllvm-args=--inlinehint-threshold=200',
  '-Cllvm-args=--unroll-threshold=0',
  '-Cllvm-args=--unroll-runtime=false',
  `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), '.cargo')}=`,
];

/** Cargo builds again when the wrapper's name changes, but not when its text does. */
function writeWrapper(): string {
  const file = fromRoot('target', `rustc-${fingerprint([TUNING], '').slice(0, 8)}.mjs`);
  const entryPoints = [fromRoot(TUNING, 'wrapper.ts')];
  const options = { bundle: true, write: false, format: 'esm', platform: 'node' } as const;
  const [bundle] = buildSync({ entryPoints, ...options }).outputFiles;
  mkdirSync(fromRoot('target'), { recursive: true });
  writeFileSync(file, `#!/usr/bin/env node\n${bundle!.text}`, { mode: 0o755 });
  return file;
}

/** Windows can't start the wrapper, so the wasm is about a tenth larger there. */
export const tunedEnvironment = (): NodeJS.ProcessEnv => ({
  CARGO_ENCODED_RUSTFLAGS: FLAGS.join('\x1f'),
  ...(process.platform !== 'win32' && { RUSTC_WORKSPACE_WRAPPER: writeWrapper() }),
});
