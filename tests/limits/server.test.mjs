// The server behind `npm start` gives what is in its folder, and nothing else.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { tsImport } from 'tsx/esm/api';
import { folderWith } from '../support/folders.mjs';

const { filesIn } = await tsImport('../../scripts/serve.ts', import.meta.url);

const folder = folderWith({
  'site/index.html': 'home',
  'site/docs/a page.html': 'page',
  'site/linked/other.txt': '',
  'outside.txt': 'outside',
  'site-too/index.html': 'outside',
});
symlinkSync('../outside.txt', join(folder, 'site/file.html'));
symlinkSync('../site-too', join(folder, 'site/folder'));
symlinkSync('../../outside.txt', join(folder, 'site/linked/index.html'));

const server = createServer(filesIn(join(folder, 'site')));
await once(server.listen(0, '127.0.0.1'), 'listening');
after(() => server.close());

/** Not `fetch`, which would normalise the path before sending it. */
async function ask(path, headers) {
  const request = get({ host: '127.0.0.1', port: server.address().port, path, headers });
  const [response] = await once(request, 'response');
  return [response.statusCode, await text(response)];
}

test('files and folders inside are served', async () => {
  assert.deepEqual(await ask('/?query'), [200, 'home']);
  assert.deepEqual(await ask('/docs/a%20page.html'), [200, 'page']);
});

test('no path and no link leads outside', async () => {
  for (const path of [
    '/../outside.txt',
    '/docs/../../outside.txt',
    '/../site-too/',
    '/%2e%2e/outside.txt',
    '/..%2foutside.txt',
    '/%252e%252e/outside.txt',
    '/..\\outside.txt',
    '/..%5coutside.txt',
    `/${folder}/outside.txt`,
    '/file.html',
    '/file',
    '/folder/',
    '/linked/',
  ]) {
    assert.deepEqual(await ask(path), [404, ''], path);
  }
});

test('a malformed request does not stop it', async () => {
  for (const path of ['/%', '/%00', `/${'a'.repeat(5000)}`]) {
    assert.deepEqual(await ask(path), [404, '']);
  }
  assert.deepEqual(await ask('/', { range: 'bytes=3-1' }), [200, 'home']);
});
