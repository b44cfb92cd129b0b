// The four jobs again, in Chromium.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';

const PAGE = `
  import * as api from 'tumblehop';
  import * as library from './node_modules/@duckdb/duckdb-wasm/dist/duckdb-browser-blocking.mjs';
  import * as arrow from 'apache-arrow';
  import { compareJobs } from './jobs.mjs';
  import { startDuckDB } from './peers/duckdb.mjs';

  const bundles = { mvp: { mainModule: '/duckdb.wasm' }, eh: { mainModule: '/duckdb.wasm' } };
  globalThis.compare = async () =>
    compareJobs(api, await startDuckDB({ library, arrow, runtime: library.BROWSER_RUNTIME, bundles }));`;

export async function inChromium() {
  const stdin = { contents: PAGE, resolveDir: fileURLToPath(new URL('.', import.meta.url)) };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    format: 'esm',
    write: false,
    logLevel: 'error',
  });
  const wasm = createRequire(import.meta.url).resolve('@duckdb/duckdb-wasm/dist/duckdb-eh.wasm');
  const files = {
    '/': ['text/html', '<script type="module" src="/page.js"></script>'],
    '/page.js': ['text/javascript', outputFiles[0].contents],
    '/duckdb.wasm': ['application/wasm', readFileSync(wasm)],
  };
  const server = createServer(({ url }, response) => {
    const [type, body] = files[url] ?? ['text/plain', ''];
    response.writeHead(files[url] ? 200 : 404, { 'content-type': type }).end(body);
  });
  await new Promise(listening => server.listen(0, '127.0.0.1', listening));
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH });
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return (await page.evaluate('compare()')).figures;
  } finally {
    await browser.close();
    server.close();
  }
}
