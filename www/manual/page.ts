// Turns one Markdown file of docs/ into a page's content, and into sections for the search.
import { existsSync } from 'node:fs';
import Slugger from 'github-slugger';
import { Marked, Renderer, type Token, type Tokens } from 'marked';
import { escaped, scrollable } from '../src/html.js';
import { examplesAmong, fenceWords } from './examples.js';
import { figureOf } from './figure.js';
import { highlighted } from './highlight.js';

export const DOCS = new URL('../../docs/', import.meta.url);

export interface Section {
  /** As a repository viewer makes it, so that a link works in both. */
  anchor: string;
  heading: string;
  depth: number;
  text: string;
}

export interface Page {
  name: string;
  title: string;
  /** Its first sentence. */
  summary: string;
  html: string;
  sections: Section[];
}

export async function pageOf(name: string, markdown: string): Promise<Page> {
  const anchors = new Map<Token, string>();
  const marked = markedWith(anchors);
  const tokens = marked.lexer(markdown);
  const slugger = new Slugger();
  const sections: Section[] = [];
  for (const token of tokens) {
    const section = sections.at(-1);
    if (token.type === 'heading') {
      const heading = plainText(token);
      anchors.set(token, slugger.slug(heading));
      sections.push({
        anchor: anchors.get(token) ?? '',
        heading,
        depth: (token as Tokens.Heading).depth,
        text: '',
      });
    } else if (section && token.type !== 'space') {
      section.text += `${plainText(token)} `;
    }
  }

  const replacements = new Map<Token, string>();
  // A `sketch` is for repository viewers. The site draws the page's first example in its place.
  const sketch = tokens.find(token => fenceWords(token)[0] === 'sketch');
  for (const example of examplesAmong(tokens)) {
    const { html, picture } = await figureOf(example);
    example.blocks.forEach((block, at) => replacements.set(block, at === 0 ? html : ''));
    if (sketch && !replacements.has(sketch)) replacements.set(sketch, picture);
  }

  const opening = tokens.find(token => token.type === 'paragraph');
  return {
    name,
    title: sections[0]?.heading ?? name,
    summary: opening ? plainText(opening).replace(/(?<=\.)\s.*/s, '') : '',
    html: tokens.map(token => replacements.get(token) ?? marked.parser([token])).join(''),
    sections,
  };
}

function markedWith(anchors: Map<Token, string>): Marked {
  return new Marked({
    renderer: {
      heading(token) {
        const [anchor, tag] = [escaped(anchors.get(token) ?? ''), `h${token.depth}`];
        const text = this.parser.parseInline(token.tokens);
        const isLinkable = token.depth > 1 && !text.includes('<a ');
        return `<${tag} id="${anchor}">${isLinkable ? `<a href="#${anchor}">${text}</a>` : text}</${tag}>\n`;
      },
      code(token) {
        const [language = '', name] = fenceWords(token);
        const caption = name ? `<p class="caption">${escaped(name)}</p>` : '';
        return `${caption}<pre tabindex="0">${highlighted(token.text, language)}</pre>\n`;
      },
      table(token) {
        const html = Renderer.prototype.table.call(this, token);
        return scrollable(html.replace(/<th( [^>]*)?><\/th>/g, '<td></td>'));
      },
      link({ href, tokens }) {
        const text = this.parser.parseInline(tokens);
        // The site has only docs/. A file elsewhere in the repository is named, and not linked.
        if (href.startsWith('../') && existsSync(new URL(href, DOCS))) return text;
        return `<a href="${escaped(href.replace(/^([^:#]+)\.md(?=#|$)/, '$1.html'))}">${text}</a>`;
      },
    },
  });
}

function plainText(token: Token): string {
  if (token.type === 'table') {
    const { header, rows } = token as Tokens.Table;
    return [header, ...rows]
      .flat()
      .map(cell => cell.tokens.map(plainText).join(''))
      .join(' · ');
  }
  if (token.type === 'list') return (token as Tokens.List).items.map(plainText).join(' ');
  if (token.type === 'html' || fenceWords(token)[0] === 'sketch') return '';
  const { tokens, text = '' } = token as { tokens?: Token[]; text?: string };
  return tokens ? tokens.map(plainText).join('') : text.replace(/\s+/g, ' ');
}
