// The addresses in the site's pages: where each leads, and whether anything is there.
import { posix } from 'node:path';

/** The built site: each file's path from its root, and its content. */
export type Files = Map<string, Buffer>;

export interface Link {
  /** `src` is loaded by the page, and `href` may be either that or followed by the reader. */
  attribute: string;
  /** From the site's root. */
  path: string;
  /** With its `#`, or empty. */
  fragment: string;
}

// Quotes in a page's text are escaped, so only attributes match.
const ADDRESS = /\b(href|src)="(?![a-z][a-z\d+.-]*:|\/\/)([^"#]*)(#[^"]*)?"/gi;

/** Gives each link within the site the address that `replace` returns. */
export function replaceLinks(page: string, html: string, replace: (link: Link) => string): string {
  return html.replace(ADDRESS, (_, attribute: string, address: string, fragment: string = '') => {
    const path = !address
      ? page
      : address.startsWith('/')
        ? address
        : posix.join(posix.dirname(page), address);
    return `${attribute}="${replace({ attribute, path, fragment })}"`;
  });
}

export function brokenLinks(files: Files): string[] {
  const broken: string[] = [];
  for (const [page, content] of files) {
    if (!page.endsWith('.html')) continue;
    replaceLinks(page, content.toString(), ({ path, fragment }) => {
      // Outside the docs, a fragment is state for the page's script.
      const anchor =
        path.startsWith('docs/') && fragment && `id="${decodeURIComponent(fragment.slice(1))}"`;
      if (!files.get(path)?.includes(anchor || ''))
        broken.push(`${page} links to ${path}${fragment}`);
      return '';
    });
  }
  return broken;
}
