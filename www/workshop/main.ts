// The workshop file's script: writes out the page that the address asks for. See build.ts.
import { element } from '../src/dom.js';
import { ASSET, type Packed } from './packed.js';

const FIRST_PAGE = 'lessons/index.html';

const source = element('packed');
const { pages, assets } = JSON.parse(source.textContent ?? '') as Packed;
source.remove();

const wanted = new URLSearchParams(location.search).get('page') ?? FIRST_PAGE;
const page = pages[Object.hasOwn(pages, wanted) ? wanted : FIRST_PAGE] ?? '';
// Written while the file is being parsed, the page loads as its own: scripts, anchors and all.
document.write(
  page.replace(new RegExp(`${ASSET}([^"]+)`, 'g'), (_, path: string) => assets[path] ?? ''),
);
