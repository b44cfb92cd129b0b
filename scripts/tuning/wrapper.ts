// Stands between Cargo and rustc, to optimise each function of a crate for either speed or size.
//
// Rust has one opt-level for a whole crate, and the parser shares one with the inner loops. LLVM
// can be told function by function, but only by mangled name, so a quick first run lists the names.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOT } from './hot.js';

const [rustc = 'rustc', ...given] = process.argv.slice(2);
const valueOf = (flag: string) => given[given.indexOf(flag) + 1];

/** The places of panics are 3% of the wasm, and nothing shows them. The flag is not yet stable. */
const NO_PANIC_PLACES = '-Zlocation-detail=none';
// Cargo's job server can't be reached through this process.
const env = { ...process.env, CARGO_MAKEFLAGS: undefined, RUSTC_BOOTSTRAP: '1' };

const compiles = (args: string[], stdio: 'inherit' | 'ignore') =>
  spawnSync(rustc, args, { env, stdio }).status === 0;

/** Every function's path and mangled name, unless the crate or a flag is at fault. */
function functionsOf(args: string[], folder: string): [string, string][] | undefined {
  const file = join(folder, 'crate.ll');
  const plain = args.filter(arg => !/^--(emit|json)/.test(arg));
  const elsewhere = plain.map(arg => (arg === valueOf('--out-dir') ? folder : arg));
  const unoptimised = elsewhere.map(arg => (/^lto(=|$)/.test(arg) ? 'lto=off' : arg));
  if (!compiles([...unoptimised, `--emit=llvm-ir=${file}`, '-Cno-prepopulate-passes'], 'ignore')) {
    return undefined;
  }
  const definitions = /^(?:; (?!Function Attrs)(.*)\n)?(?:; .*\n)?define .*?@"?([^"(]+)/gm;
  const found = [...readFileSync(file, 'utf8').matchAll(definitions)];
  return found.map(([, path, name]) => [(path ?? name!).replace(/[<>]/g, ''), name!]);
}

function isCold(path: string): boolean {
  if (HOT.some(part => path.includes(part))) return /::(new|audit)$/.test(path);
  // What names nothing of ours, such as `Vec<u32>::push`, serves hot and cold code alike.
  return /tumblehop|::drop_/.test(path) || !path.includes('::');
}

function compileTuned(folder: string): boolean {
  // An incremental build leaves all inlining to LLVM, which knows by then what is cold.
  const args = [...given, `-Cincremental=${folder}/state`, NO_PANIC_PLACES];
  const functions = functionsOf(args, folder);
  if (!functions) return compiles(given, 'inherit');
  const own = HOT.filter(part => part.startsWith(`${valueOf('--crate-name')}::`));
  const stale = own.find(part => !functions.some(([path]) => path.includes(part)));
  if (stale) throw new Error(`No function's path has ${stale}. Mend scripts/tuning/hot.ts.`);
  const cold = functions.filter(([path]) => isCold(path));
  const list = join(folder, 'cold.csv');
  writeFileSync(list, cold.map(([, name]) => `${name},minsize\n${name},optsize\n`).join(''));
  rmSync(`${folder}/state`, { recursive: true });
  return compiles([...args, `-Cllvm-args=--forceattrs-csv-path=${list}`], 'inherit');
}

const folder = mkdtempSync(join(tmpdir(), 'tumblehop-'));
try {
  const isBuild = given.includes('--out-dir');
  process.exitCode = (isBuild ? compileTuned(folder) : compiles(given, 'inherit')) ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
