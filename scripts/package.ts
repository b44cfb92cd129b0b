// Builds the npm package into dist/.
import { build, type BuildOptions } from 'esbuild';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { writeDeclarations } from './declarations.js';
import { fromRoot } from './support/shell.mjs';
import { step, type Mode } from './support/step.js';
import { buildWasm } from './wasm.js';

const GENERATED = 'wasm/generated';
const WASM = `${GENERATED}/engine_bg.wasm`;

const COMMON: BuildOptions = {
  absWorkingDir: fromRoot(),
  bundle: true,
  target: 'es2022',
  platform: 'neutral',
  logLevel: 'warning',
};

const BUNDLES: Record<string, BuildOptions & { entry: string }> = {
  'index.js': { entry: 'index', format: 'esm' },
  'slim.js': { entry: 'slim', format: 'esm' },
  // With this platform, esbuild names the exports in a way that Node's `import` can see.
  'cjs/index.js': { entry: 'index', format: 'cjs', platform: 'node' },
  'cjs/slim.js': { entry: 'slim', format: 'cjs', platform: 'node' },
  'workerd.js': { entry: 'workerd', format: 'esm', external: ['./tumblehop.wasm'] },
  'tumblehop.min.js': { entry: 'index', format: 'iife', globalName: 'tumblehop', minify: true },
  'command.js': {
    entry: 'command',
    format: 'esm',
    platform: 'node',
    banner: { js: '#!/usr/bin/env node' },
  },
};

/**
 * wasm-bindgen's glue serves one instance, so it is wrapped in a function that makes a fresh copy.
 * Leaving out its default export drops the code that looks for the wasm by URL, which would make
 * bundlers ship a second copy.
 */
async function wrapGlue(): Promise<void> {
  const write = (name: string, text: string) => writeFileSync(fromRoot(GENERATED, name), text);
  await build({
    ...COMMON,
    stdin: { contents: "export * from './engine.js'", resolveDir: fromRoot(GENERATED) },
    format: 'iife',
    globalName: 'glue',
    logOverride: { 'empty-import-meta': 'silent' },
    banner: { js: 'export function createGlue() {' },
    footer: { js: 'return { ...glue };\n}' },
    outfile: `${GENERATED}/glue.js`,
  });
  const type = "export type Glue = Omit<typeof import('./engine.js'), 'default'>;";
  write('glue.d.ts', `${type}\nexport function createGlue(): Glue;\n`);
  write('base64.js', `export default '${readFileSync(fromRoot(WASM), 'base64')}';\n`);
  write('base64.d.ts', 'declare const base64: string;\nexport default base64;\n');
}

export async function buildPackage(mode: Mode): Promise<void> {
  await buildWasm({ crate: 'wasm', target: 'web', writes: GENERATED, name: 'engine' }, mode);
  const reads = ['wasm/js', WASM, `${GENERATED}/engine.js`, 'tsconfig.json', 'package-lock.json'];
  await step({ what: 'the package', reads, writes: 'dist', mode }, async () => {
    rmSync(fromRoot('dist'), { recursive: true, force: true });
    await wrapGlue();
    for (const [file, { entry, ...options }] of Object.entries(BUNDLES)) {
      const entryPoints = [`wasm/js/entries/${entry}.ts`];
      await build({ ...COMMON, ...options, entryPoints, outfile: `dist/${file}` });
    }
    copyFileSync(fromRoot(WASM), fromRoot('dist/tumblehop.wasm'));
    writeFileSync(fromRoot('dist/cjs/package.json'), '{ "type": "commonjs" }\n');
    await writeDeclarations(['dist/types', 'dist/cjs/types']);
  });
}
