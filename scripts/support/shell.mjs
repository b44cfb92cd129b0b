// Runs programs from the repository's root and says what is going on.
import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** A failure whose message is all that the user needs. */
export class Failure extends Error {}

/** @param {string[]} parts A path from the repository's root. */
export const fromRoot = (...parts) => resolve(root, join(...parts));

/**
 * Progress goes to standard error, because `npm pack` prints its answer on standard output.
 * @param {string} message
 */
export const say = message => console.error(`==> ${message}`);

/** @typedef {import('node:child_process').SpawnSyncOptions} Options */

/**
 * How to start a program. On Windows npm, npx, conda and the commands of installed packages are
 * batch files, which only a shell can start.
 * @param {string} program
 * @param {string[]} args
 */
export function commandLine(program, args) {
  const isInstalled = /node_modules[\\/]\.bin[\\/]/.test(program);
  const isBatchFile = isInstalled || ['npm', 'npx', 'conda'].includes(program);
  if (process.platform !== 'win32' || !isBatchFile) return { file: program, args, shell: false };
  const quoted = (/** @type {string} */ text) => `"${text}"`;
  // A batch file that is found on PATH by a quoted name mistakes the current folder for its own.
  return { file: isInstalled ? quoted(program) : program, args: args.map(quoted), shell: true };
}

/** @type {(program: string, args: string[], options: Options) => ReturnType<typeof spawnSync>} */
function spawn(program, given, options) {
  const { file, args, shell } = commandLine(program, given);
  return spawnSync(file, args, { cwd: root, shell, maxBuffer: Infinity, ...options });
}

/** @type {(program: string, args: string[], options?: Options) => boolean} */
export const succeeds = (program, args, options = {}) =>
  spawn(program, args, { stdio: ['ignore', 2, 2], ...options }).status === 0;

/** @type {(program: string, args: string[], options?: Options) => void} */
export function run(program, args, options) {
  if (!succeeds(program, args, options)) {
    throw new Failure(`This command failed: ${[program, ...args].join(' ')}`);
  }
}

/**
 * What a program prints, or undefined if it is missing or fails.
 * @type {(program: string, args: string[]) => string | undefined}
 */
export function outputOf(program, args) {
  const { status, stdout } = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  return status === 0 ? stdout.toString().trim() : undefined;
}
