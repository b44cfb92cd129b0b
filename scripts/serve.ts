// Serves the built site on loopback.
import { once } from 'node:events';
import { realpathSync, statSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, sep } from 'node:path';
import sirv from 'sirv';
import { fromRoot, say } from './support/shell.mjs';

const HOST = '127.0.0.1';
const USUAL_PORT = 8080;

/** The address of the file that `url` leads to, links followed, if that is inside `folder`. */
function addressInside(folder: string, url: string): string | undefined {
  try {
    const path = join(folder, decodeURIComponent(url.replace(/\?.*/, '')));
    const file = realpathSync(statSync(path).isDirectory() ? join(path, 'index.html') : path);
    const root = realpathSync(folder);
    if (!file.startsWith(root + sep) || !statSync(file).isFile()) return undefined;
    return encodeURI(file.slice(root.length).replaceAll(sep, '/'));
  } catch {
    return undefined;
  }
}

/** On its own, sirv follows a link out of its folder, and throws on a range that runs backwards. */
export function filesIn(folder: string): RequestListener {
  const send = sirv(folder, { dev: true, extensions: [] });
  return (request, response) => {
    request.url = addressInside(folder, request.url ?? '/');
    delete request.headers.range;
    if (request.url) send(request, response);
    else response.writeHead(404).end();
  };
}

export async function serveSite(): Promise<void> {
  const server = createServer(filesIn(fromRoot('www/dist')));
  const listen = (port: number) => once(server.listen(port, HOST), 'listening');
  const wanted = Number(process.env.PORT ?? USUAL_PORT);
  await listen(wanted).catch(() => {
    say(`Port ${wanted} is not free, so another one is used`);
    return listen(0);
  });
  const { port } = server.address() as AddressInfo;
  console.log(`\nThe playground is at http://${HOST}:${port}/\nPress Ctrl+C to stop it.`);
}
