// Finds others' code in what is shipped: the crates in a wasm, and the npm packages in a bundle.
import type { Metafile } from 'esbuild';
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { askCargo, listCrates } from '../cargo.js';
import { fromRoot } from '../support/shell.mjs';
import { WASM_TARGET } from '../toolchain.js';

export interface Dependency {
  /** With its version. */
  name: string;
  /** An SPDX expression. */
  licence: string | null | undefined;
  authors: string[];
  /** Where its licence files are. */
  folder: string;
}

/** Cargo does not list it, and not every toolchain has its licence files. */
const STANDARD_LIBRARY: Dependency = {
  name: "Rust's standard library",
  licence: 'MIT AND Unicode-3.0 AND Apache-2.0 WITH LLVM-exception',
  authors: ['The Rust Project Developers'],
  folder: fromRoot('scripts/licences/rust'),
};

/** `folder` is a crate of the workspace. Macros and build scripts run in the compiler, and are left out. */
export function linkedInto(folder: string): Dependency[] {
  const which = ['--manifest-path', `${folder}/Cargo.toml`, '--all-features'];
  const edges = ['--target', WASM_TARGET, '--edges', 'normal,no-proc-macro'];
  const tree = askCargo('tree', ...which, ...edges, '--prefix', 'none');
  const linked = new Set(tree.match(/^\S+ \S+/gm));
  const crates = listCrates(...which, '--filter-platform', WASM_TARGET)
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map(({ name, version, license, authors, manifest_path }) => ({
      name: `${name} ${version}`,
      // Older crates write a slash for OR.
      licence: license?.replace(/ *\/ */g, ' OR '),
      authors,
      folder: dirname(manifest_path),
    }));
  return [STANDARD_LIBRARY, ...crates];
}

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** `base` is the folder that esbuild ran in. */
export function bundledInto(bundles: Metafile[], base: string): Dependency[] {
  const folders = bundles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap(path => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [])
    .map(folder => resolve(base, folder));
  return [...new Set(folders)].sort().map(folder => {
    const manifest = readFileSync(join(folder, 'package.json'), 'utf8');
    const { name, version, license, author = [] } = JSON.parse(manifest) as Manifest;
    const authors = [author].flat().map(it => (typeof it === 'string' ? it : it.name));
    return { name: `${name} ${version}`, licence: license, authors, folder };
  });
}
