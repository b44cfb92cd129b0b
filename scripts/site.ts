// Builds the static site into www/dist, and measures its playground.
import { setUpBrowser } from './browser.js';
import { installPackages } from './support/npm.mjs';
import { fromRoot, run } from './support/shell.mjs';
import { step, type Mode } from './support/step.js';
import { buildWasm } from './wasm.js';

const GLUE = 'www/generated';

export async function buildSite(mode: Mode): Promise<void> {
  await buildWasm(
    {
      crate: 'playground',
      target: 'web',
      writes: GLUE,
      name: 'playground',
      profile: 'site',
      reads: ['playground/model'],
    },
    mode,
  );
  installPackages('www');
  const built = [`${GLUE}/playground.js`, `${GLUE}/playground_bg.wasm`];
  const reads = [
    'www',
    'wasm/js/base64.ts',
    'wasm/js/input/decoding.ts',
    'docs',
    'scripts',
    'Cargo.lock',
    ...built,
  ];
  await step({ what: 'the site', reads, writes: 'www/dist', mode }, () =>
    run('npm', ['run', '--silent', 'build'], { cwd: fromRoot('www') }),
  );
}

export function benchPlayground(): void {
  installPackages('tests');
  setUpBrowser();
  run(process.execPath, ['tests/browser/playground.bench.mjs'], { stdio: 'inherit' });
}
