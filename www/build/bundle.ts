// Bundles the site's scripts and styles, and supplies the modules that src/modules.d.ts declares.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { readLessons } from '../course/build.js';
import { readExamples } from './examples.js';

export const SITE = fileURLToPath(new URL('..', import.meta.url));

const COMMON = {
  absWorkingDir: SITE,
  bundle: true,
  minify: true,
  target: ['chrome123', 'firefox128', 'safari17.5'],
  // The glue's default address for the wasm, which is never used and which a classic script can't have.
  logOverride: { 'empty-import-meta': 'silent' },
} satisfies BuildOptions;

/** What went into each bundle so far, for the notices. */
export const metafiles: Metafile[] = [];

const MADE_UP: Record<string, () => unknown> = {
  'build:examples': readExamples,
  'build:lessons': readLessons,
  'build:shadow-styles': () => bundledText('embed/shadow.css'),
  'build:wasm': () => readFileSync(join(SITE, 'generated/playground_bg.wasm'), 'base64'),
  'build:worker': () => bundledText('src/worker.ts'),
};

/** A classic script or a style sheet, to be inlined. */
export async function bundledText(entry: string): Promise<string> {
  const { outputFiles } = await bundle({
    entryPoints: [entry],
    format: 'iife',
    write: false,
  });
  return outputFiles?.[0]?.text ?? '';
}

const madeUpModules: Plugin = {
  name: 'made-up modules',
  setup(plugin) {
    plugin.onResolve({ filter: /^build:/ }, ({ path }) => ({ path, namespace: 'build' }));
    plugin.onLoad({ filter: /./, namespace: 'build' }, async ({ path }) => ({
      contents: JSON.stringify(await MADE_UP[path]?.()),
      loader: 'json',
    }));
  },
};

/** Paths in `options` are relative to www/. */
export async function bundle(options: BuildOptions) {
  const result = await build({ ...COMMON, plugins: [madeUpModules], ...options, metafile: true });
  metafiles.push(result.metafile);
  return result;
}
