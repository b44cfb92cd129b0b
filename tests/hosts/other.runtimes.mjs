// The packed tarball in Next.js, Bun, Deno and workerd. They are large, so CI leaves them out.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { root, runIn } from '../support/folders.mjs';
import { launch, serve } from '../support/site.mjs';
import { ANSWER, hostProject, titleOf } from './project.mjs';

// None of them is to call home.
Object.assign(process.env, {
  NEXT_TELEMETRY_DISABLED: '1',
  DENO_NO_UPDATE_CHECK: '1',
  DO_NOT_TRACK: '1',
});

const project = hostProject('runtimes');
const run = (tool, ...args) => runIn(project, join(project, 'node_modules/.bin', tool), ...args);

test('Bun', () => assert.equal(run('bun', '--no-install', 'print.js'), ANSWER));

test('Deno, with no permissions', () => assert.equal(run('deno', 'run', 'print.js'), ANSWER));

test('workerd', () => {
  const { metafile } = createRequire(join(root, 'package.json'))('esbuild').buildSync({
    absWorkingDir: project,
    entryPoints: ['worker.js'],
    bundle: true,
    format: 'esm',
    conditions: ['workerd'],
    loader: { '.wasm': 'copy' },
    assetNames: '[name]',
    outdir: 'out',
    metafile: true,
  });
  assert.ok(metafile.outputs['out/tumblehop.wasm']);
  run('workerd', 'test', 'workerd.capnp');
});

test('Next.js, on the server and in the browser', async context => {
  run('next', 'build');
  const browser = await launch();
  context.after(() => browser.close());
  const address = await serve(join(project, 'out'), '/');
  assert.equal(await titleOf(browser, address), `${ANSWER}, ${ANSWER}`);
});
