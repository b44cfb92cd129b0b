// Imports the site's TypeScript, for tests of the parts that need no browser.
import { register } from 'tsx/esm/api';

register();

export function fromSite(path) {
  return import(new URL(`../../www/${path}`, import.meta.url).href);
}
