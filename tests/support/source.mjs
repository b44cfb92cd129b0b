// Imports TypeScript source, for tests of the build scripts and of the site's parts that need no browser.
import { register } from 'tsx/esm/api';

register();

export function fromSite(path) {
  return import(new URL(`../../www/${path}`, import.meta.url).href);
}

export function fromScripts(path) {
  return import(new URL(`../../scripts/${path}`, import.meta.url).href);
}
