// A lesson's Markdown as HTML. Anyone may have written it, so it gets no HTML, script or request of its own.
import { Marked, Renderer, type Token } from 'marked';
import { escaped, scrollable } from '../manual/html.js';

const marked = new Marked({
  // With these off, HTML is only text.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      return /^https?:\/\//i.test(href)
        ? `<a href="${escaped(href)}" target="_blank" rel="noreferrer">${text}</a>`
        : text;
    },
    image({ href, text }) {
      return /^data:image\//i.test(href)
        ? `<img src="${escaped(href)}" alt="${escaped(text)}">`
        : escaped(text);
    },
    code: ({ text }) => `<pre tabindex="0">${escaped(text)}</pre>`,
    checkbox: () => '',
    table(token) {
      return scrollable(Renderer.prototype.table.call(this, token));
    },
  },
});

export function tokensOf(markdown: string): Token[] {
  return marked.lexer(markdown);
}

export function htmlOf(tokens: Token[]): string {
  return marked.parser(tokens);
}
