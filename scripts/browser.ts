// Finds or installs the browsers, and names their programs to the tests in environment variables.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { Failure, fromRoot, outputOf, say, succeeds } from './support/shell.mjs';

const CHROMIUM = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const FIREFOX = ['firefox-esr', 'firefox'];
const WEBKIT_DRIVER = ['WebKitWebDriver'];
const XVFB_RUN = ['xvfb-run'];

function onPath(names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap(name => folders.map(folder => join(folder, name))).find(existsSync);
}

function fromPlaywright(): string | undefined {
  const { chromium } = createRequire(fromRoot('tests/package.json'))('playwright-core');
  const path: string = chromium.executablePath();
  if (existsSync(path)) return path;
  say("Downloading Playwright's Chromium");
  const command = fromRoot('tests/node_modules/playwright-core/cli.js');
  return succeeds(process.execPath, [command, 'install', 'chromium']) ? path : undefined;
}

/** Installs `packages`, if this user may, and gives the path of the program with one of `names`. */
function fromDebian(names: string[], ...packages: string[]): string | undefined {
  if (process.getuid?.() !== 0 || !outputOf('apt-get', ['--version'])) return undefined;
  say(`Installing Debian's ${packages.join(', ')}`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  succeeds('apt-get', ['update', '-qq'], options);
  succeeds('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', ...packages], options);
  return onPath(names);
}

function setProgram(variable: string, what: string, find: () => string | undefined): void {
  const path = process.env[variable] || find();
  if (!path) {
    throw new Failure(`The tests need ${what}. Install it, or set ${variable} to its program.`);
  }
  process.env[variable] = path;
}

export function setUpBrowser(): void {
  setProgram(
    'CHROMIUM_PATH',
    'Chromium',
    () => onPath(CHROMIUM) ?? fromPlaywright() ?? fromDebian(CHROMIUM, 'chromium'),
  );
}

export function setUpFirefox(): void {
  setProgram(
    'FIREFOX_PATH',
    'Firefox',
    () => onPath(FIREFOX) ?? fromDebian(FIREFOX, 'firefox-esr'),
  );
}

/** WebKitGTK has no headless mode, so it needs an X server too. */
export function setUpWebKit(): void {
  if (process.platform !== 'linux') return say('Skipped: WebKit is tested only on Linux');
  setProgram(
    'WEBKIT_DRIVER_PATH',
    "WebKitGTK's driver (webkit2gtk-driver)",
    () => onPath(WEBKIT_DRIVER) ?? fromDebian(WEBKIT_DRIVER, 'webkit2gtk-driver'),
  );
  setProgram(
    'XVFB_RUN_PATH',
    'xvfb-run',
    () => onPath(XVFB_RUN) ?? fromDebian(XVFB_RUN, 'xvfb', 'xauth'),
  );
}
