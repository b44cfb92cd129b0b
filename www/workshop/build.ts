// Packs the built site into one HTML file.
//
// The file holds every page, and writes out the one that its query names: `?page=docs/hop.html`.
// The fragment is left to that page, and its assets become data addresses, so each page runs as it
// does on the site.
import { extname } from 'node:path';
import { lookup } from 'mrmime';
import { type Files, replaceLinks } from '../manual/links.js';
import { inlineJson } from '../src/html.js';
import { ASSET, type Packed } from './packed.js';

export const WORKSHOP = 'tumblehop-workshop.html';

/** Takes the playground, the lessons, and all that they lead to. `script` is main.ts, bundled. */
export function packWorkshop(files: Files, script: string): string {
  const packed: Packed = { pages: {}, assets: {} };
  const pages = new Set(['index.html', 'lessons/index.html']);
  for (const page of pages) {
    packed.pages[page] = replaceLinks(page, String(files.get(page)), ({ path, fragment }) => {
      if (path === page && fragment) return fragment;
      if (path === WORKSHOP) return '#';
      if (extname(path) === '.html') {
        pages.add(path);
        return `?page=${path}${fragment}`;
      }
      packed.assets[path] ??=
        `data:${lookup(path) ?? ''};base64,${files.get(path)?.toString('base64')}`;
      return ASSET + path;
    });
  }
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<style>[data-site-only] { display: none !important; }</style>
<noscript><p>The workshop needs JavaScript.</p></noscript>
<script type="application/json" id="packed">${inlineJson(packed)}</script>
<script>${script}</script>
`;
}
