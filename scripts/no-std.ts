// Proves that core needs no `std`, by compiling it against a sysroot that has none.
import { cpSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { fromRoot, run } from './support/shell.mjs';
import { WASM_TARGET, wasmLibraries } from './toolchain.js';

const WITHOUT_STD = /^lib($|(core|alloc|compiler_builtins|rustc_std_workspace_core)-)/;

export function checkWithoutStd(): void {
  const sysroot = fromRoot('target/no-std/sysroot');
  rmSync(sysroot, { recursive: true, force: true });
  cpSync(wasmLibraries()!, `${sysroot}/lib/rustlib/${WASM_TARGET}/lib`, {
    recursive: true,
    preserveTimestamps: true,
    filter: path => WITHOUT_STD.test(basename(path)),
  });
  const where = ['--target', WASM_TARGET, '--target-dir', 'target/no-std'];
  run(
    'cargo',
    [
      'check',
      '--quiet',
      '--package=tumblehop',
      '--package=tumblehop-driver',
      '--all-features',
      ...where,
    ],
    {
      env: { ...process.env, CARGO_ENCODED_RUSTFLAGS: `--sysroot=${sysroot}` },
    },
  );
}
