// The build scripts' choice of tools, and how they and the tests start programs on Windows.
import assert from 'node:assert/strict';
import childProcess from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../../scripts/support/shell.mjs';
import { folderWith, root, runIn } from '../support/folders.mjs';

/** What cargo is asked to do on a machine whose only tools are cargo and this wasm-pack. */
function installedBeside(version) {
  const programs = {
    'wasm-pack': `#!/bin/sh\necho wasm-pack ${version}\n`,
    cargo: '#!/bin/sh\necho "$1 $2" > "$PATH_OF_LOG"\n',
  };
  const folder = folderWith(programs);
  for (const name of Object.keys(programs)) chmodSync(join(folder, name), 0o755);
  const log = join(folder, 'log');
  const program = "import('./scripts/toolchain.ts').then(tools => tools.setUpWasmPack())";
  childProcess.execFileSync(process.execPath, ['--import', 'tsx', '--eval', program], {
    cwd: root,
    env: { PATH: folder, XDG_CACHE_HOME: folder, PATH_OF_LOG: log },
    stdio: 'pipe',
  });
  return existsSync(log) ? readFileSync(log, 'utf8').trim() : undefined;
}

const skip = process.platform === 'win32' && 'Its mock programs are shell scripts.';

test('a wasm-pack without --profile is replaced, and one with it is kept', { skip }, () => {
  assert.equal(installedBeside('0.13.1'), 'install wasm-pack');
  assert.equal(installedBeside('0.14.0'), undefined);
});

/** The file, the arguments and the `shell` option that `start` gives Node on a platform. */
function startedOn(platform, start) {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  const mocks = [
    test.mock.method(childProcess, 'execFileSync', () => ''),
    test.mock.method(childProcess, 'spawnSync', () => ({ status: 0 })),
  ];
  Object.defineProperty(process, 'platform', { value: platform });
  syncBuiltinESMExports();
  try {
    start();
    const [file, args, { shell }] = mocks.flatMap(({ mock }) => mock.calls)[0].arguments;
    return [file, ...args, Boolean(shell)];
  } finally {
    Object.defineProperty(process, 'platform', real);
    test.mock.restoreAll();
    syncBuiltinESMExports();
  }
}

const STARTERS = {
  'a build script': program => run(program, ['my folder']),
  'a test': program => runIn(root, program, 'my folder'),
};

for (const [who, start] of Object.entries(STARTERS)) {
  test(`${who} starts batch files in a shell on Windows, and nothing else`, () => {
    const on = (platform, program) => startedOn(platform, () => start(program));
    const installed = 'C:\\My Project\\node_modules\\.bin\\tumblehop';
    assert.deepEqual(on('win32', 'npm'), ['npm', '"my folder"', true]);
    assert.deepEqual(on('win32', 'npx'), ['npx', '"my folder"', true]);
    assert.deepEqual(on('win32', installed), [`"${installed}"`, '"my folder"', true]);
    assert.deepEqual(on('win32', 'git'), ['git', 'my folder', false]);
    assert.deepEqual(on('linux', 'npm'), ['npm', 'my folder', false]);
  });
}
