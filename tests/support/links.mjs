// Reads a link by the documented format, and not by the page's own code.
import { inflateSync } from 'node:zlib';

export function documentIn(address) {
  return JSON.parse(
    inflateSync(Buffer.from(new URL(address).hash.slice('#1.'.length), 'base64url')),
  );
}
