// Serves the built site on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';
import { fromRoot, say } from './support/shell.mjs';

const HOST = '127.0.0.1';
const USUAL_PORT = 8080;

export async function serveSite(): Promise<void> {
  const server = createServer(sirv(fromRoot('www/dist'), { dev: true }));
  const listen = (port: number) => once(server.listen(port, HOST), 'listening');
  const wanted = Number(process.env.PORT ?? USUAL_PORT);
  await listen(wanted).catch(() => {
    say(`Port ${wanted} is not free, so another one is used`);
    return listen(0);
  });
  const { port } = server.address() as AddressInfo;
  console.log(`\nThe playground is at http://${HOST}:${port}/\nPress Ctrl+C to stop it.`);
}
