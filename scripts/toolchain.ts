// Puts Rust for wasm, wasm-pack, wasm-bindgen and wasm-opt on PATH, installing what is missing.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Failure, fromRoot, outputOf, run, say, succeeds } from './support/shell.mjs';

export const WASM_TARGET = 'wasm32-unknown-unknown';
/** Older ones work, but their Unicode tables add 13 kB to the gzipped wasm. */
const CONDA_RUST = '1.96.0';
/** The first with `--profile`. */
const OLDEST_WASM_PACK = '0.14.0';
const OLDEST_WASM_OPT = '119';
const CONDA_WASM_TOOLS = [`wasm-pack>=${OLDEST_WASM_PACK}`, 'binaryen'];

/** Tools live outside the checkout, so that every clone shares them. */
export const cacheFolder = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'tumblehop',
);
const condaFolder = join(cacheFolder, 'toolchain');

function putOnPath(folder: string): void {
  process.env.PATH = folder + delimiter + process.env.PATH;
}

const versionOf = (program: string) => outputOf(program, ['--version'])?.match(/\d[\d.]*/)?.[0];

function isAtLeast(program: string, oldest: string): boolean {
  const version = versionOf(program);
  return version !== undefined && version.localeCompare(oldest, 'en', { numeric: true }) >= 0;
}

function readSetting(file: string, pattern: RegExp): string {
  const value = readFileSync(fromRoot(file), 'utf8').match(pattern)?.[1];
  if (!value) throw new Failure(`${file} has nothing that matches ${pattern}.`);
  return value;
}

/** The folder of the standard library for wasm, if it is installed. */
export function wasmLibraries(): string | undefined {
  const folder = outputOf('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET]);
  return folder && existsSync(folder) ? folder : undefined;
}

function addTargetWithRustup(): boolean {
  if (!versionOf('rustup')) return false;
  say(`Adding the ${WASM_TARGET} target with rustup`);
  if (succeeds('rustup', ['target', 'add', WASM_TARGET], { stdio: 'ignore' })) return true;
  say('rustup could not add it');
  return false;
}

const findConda = () => ['micromamba', 'mamba', 'conda'].find(versionOf);

const programsOf = (folder: string) =>
  join(folder, process.platform === 'win32' ? 'Library/bin' : 'bin');

/** `otherwise` is what to tell a user who has no conda. */
export function createWithConda(folder: string, packages: string[], otherwise: string): void {
  const conda = findConda();
  if (!conda) throw new Failure(otherwise);
  say(`Installing ${packages.join(', ')} into ${folder} with ${conda}`);
  // An interrupted install leaves a folder that conda refuses to use.
  rmSync(folder, { recursive: true, force: true });
  const where = ['--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
  run(conda, ['create', '--yes', '--quiet', ...where, ...packages]);
}

function installWithConda(oldestRust: string): void {
  const rust = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
  createWithConda(
    condaFolder,
    [...rust, ...CONDA_WASM_TOOLS],
    `Building needs Rust ${oldestRust} or later with the ${WASM_TARGET} target.\n` +
      'Install rustup (or run `rustup update`), or install micromamba, and try again.',
  );
}

function setUpRust(): void {
  const oldest = readSetting('Cargo.toml', /^rust-version = "(.+)"/m);
  putOnPath(programsOf(condaFolder));
  const wanted = findConda() ? CONDA_RUST : oldest;
  if (isAtLeast('rustc', wanted) && (wasmLibraries() || addTargetWithRustup())) return;
  installWithConda(oldest);
}

function installCrate(crate: string, folder: string, args: string[]): void {
  say(`Building ${crate} into ${folder}. This takes a few minutes, once`);
  // Unoptimised, these tools are fast enough, and they build in a third of the time.
  const install = ['install', crate, '--root', folder, '--debug', ...args];
  const options = { env: { ...process.env, CARGO_PROFILE_DEV_DEBUG: 'false' } };
  if (succeeds('cargo', [...install, '--locked'], options)) return;
  say(`Building ${crate} again, with the versions that the registry has`);
  run('cargo', install, options);
}

export function setUpWasmPack(): void {
  const folder = join(cacheFolder, 'wasm-pack');
  putOnPath(join(folder, 'bin'));
  putOnPath(programsOf(folder));
  if (isAtLeast('wasm-pack', OLDEST_WASM_PACK)) return;
  // Conda takes seconds where a build takes minutes.
  if (findConda()) createWithConda(folder, CONDA_WASM_TOOLS, '');
  else installCrate('wasm-pack', folder, []);
}

/** The command must be of exactly the library's version. */
function setUpWasmBindgen(): void {
  const version = readSetting('Cargo.lock', /name = "wasm-bindgen"\s+version = "(.+)"/);
  const folder = join(cacheFolder, `wasm-bindgen-${version}`);
  putOnPath(join(folder, 'bin'));
  if (versionOf('wasm-bindgen') === version) return;
  // The default feature is TLS for its test runner, which takes longer to build than all the rest.
  const only = ['--bin', 'wasm-bindgen', '--no-default-features'];
  installCrate('wasm-bindgen-cli', folder, ['--version', version, ...only]);
}

function setUpWasmOpt(): void {
  const folder = join(cacheFolder, 'binaryen');
  putOnPath(join(folder, 'node_modules', '.bin'));
  if (isAtLeast('wasm-opt', OLDEST_WASM_OPT)) return;
  say(`Installing binaryen into ${folder}`);
  run('npm', ['install', '--prefix', folder, '--no-global', '--no-audit', '--no-fund', 'binaryen']);
}

/** Says whether it can be run. Its makers publish it to neither npm nor Cargo, so only conda installs it. */
export function setUpActionlint(): boolean {
  const folder = join(cacheFolder, 'actionlint');
  putOnPath(programsOf(folder));
  if (!versionOf('actionlint') && findConda()) createWithConda(folder, ['actionlint'], '');
  return versionOf('actionlint') !== undefined;
}

/** For a command such as `cargo fuzz`, which only one task needs. */
export function setUpCargoCommand(crate: string): void {
  setUpRust();
  const folder = join(cacheFolder, crate);
  putOnPath(join(folder, 'bin'));
  const isThere = outputOf('cargo', [crate.replace('cargo-', ''), '--version']);
  if (!isThere) installCrate(crate, folder, []);
}

let isReady = false;

export function setUpToolchain(): void {
  if (isReady) return;
  setUpRust();
  setUpWasmPack();
  setUpWasmBindgen();
  setUpWasmOpt();
  isReady = true;
}
