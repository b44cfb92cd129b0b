// Builds the site into dist/. Every address in it is relative, so it works under any path.
import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, SITE } from './bundle.js';

const copy = (from: string, to: string) => copyFileSync(join(SITE, from), join(SITE, 'dist', to));

rmSync(join(SITE, 'dist'), { recursive: true, force: true });
await bundle({
  entryPoints: [
    { in: 'src/page/main.ts', out: 'page' },
    { in: 'styles/page.css', out: 'page' },
  ],
  format: 'esm',
  outdir: 'dist/assets',
});
copy('generated/playground_bg.wasm', 'assets/playground.wasm');
copy('index.html', 'index.html');
copy('icon.svg', 'icon.svg');
