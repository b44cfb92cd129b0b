// Finds or installs a Chromium, and names it to the tests in CHROMIUM_PATH.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { Failure, fromRoot, outputOf, say, succeeds } from './support/shell.mjs';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

function onPath(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return NAMES.flatMap(name => folders.map(folder => join(folder, name))).find(existsSync);
}

function fromPlaywright(): string | undefined {
  const { chromium } = createRequire(fromRoot('tests/package.json'))('playwright-core');
  const path: string = chromium.executablePath();
  if (existsSync(path)) return path;
  say("Downloading Playwright's Chromium");
  const command = fromRoot('tests/node_modules/playwright-core/cli.js');
  return succeeds(process.execPath, [command, 'install', 'chromium']) ? path : undefined;
}

function fromDebian(): string | undefined {
  if (process.getuid?.() !== 0 || !outputOf('apt-get', ['--version'])) return undefined;
  say("Installing Debian's chromium");
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  succeeds('apt-get', ['update', '-qq'], options);
  succeeds('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', 'chromium'], options);
  return onPath();
}

export function setUpBrowser(): void {
  const path = process.env.CHROMIUM_PATH || (onPath() ?? fromPlaywright() ?? fromDebian());
  if (!path) {
    throw new Failure('The tests need Chromium. Install it, or set CHROMIUM_PATH to its program.');
  }
  process.env.CHROMIUM_PATH = path;
}
