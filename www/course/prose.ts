// A lesson's Markdown as HTML. Anyone may have written it, so it gets no HTML, script or request of its own.
import { Lexer, Marked, Renderer, type Token, type Tokens, type TokensList } from 'marked';
import { escaped, scrollable } from '../src/html.js';

const WEB_ADDRESS = /^https?:\/\//i;
const INLINE_IMAGE = /^data:image\//i;

const marked = new Marked({
  // With these off, HTML is only text.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      return WEB_ADDRESS.test(href)
        ? `<a href="${escaped(href)}" target="_blank" rel="noreferrer">${text}</a>`
        : text;
    },
    image({ href, text }) {
      return INLINE_IMAGE.test(href)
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

const DEEPEST = 20;
const MOST_MARKS = 1000;
const MOST_LINES = 10_000;

/** Marked calls itself for each level, and may search all that follows for each mark or line. */
class BoundedLexer extends Lexer {
  #depth = 0;

  #deeper<T>(read: () => T): T {
    if (++this.#depth > DEEPEST)
      throw new Error(`Lists, quotes and emphasis may nest up to ${DEEPEST} deep.`);
    const tokens = read();
    this.#depth--;
    return tokens;
  }

  override blockTokens(text: string, tokens?: Token[], isClipped?: boolean): TokensList {
    return this.#deeper(() => super.blockTokens(text, tokens, isClipped) as TokensList);
  }

  override inlineTokens(text: string, tokens?: Token[]): Token[] {
    if (text.split(/[*_~`[(<]/).length - 1 > MOST_MARKS)
      throw new Error(`A paragraph may have up to ${MOST_MARKS} marks such as * and [.`);
    return this.#deeper(() => super.inlineTokens(text, tokens));
  }
}

/** Throws a message for the author. */
export function tokensOf(markdown: string): Token[] {
  if (markdown.split(/\r\n?|\n/).length > MOST_LINES)
    throw new Error(`A lesson may have up to ${MOST_LINES} lines.`);
  // Marked's pattern for a horizontal rule backtracks over such a run.
  if (markdown.match(/[-_* \t]+/g)?.some(run => run.length > MOST_MARKS))
    throw new Error(`A line may have up to ${MOST_MARKS} marks and spaces in a row.`);
  return new BoundedLexer(marked.defaults).lex(markdown);
}

export function htmlOf(tokens: Token[]): string {
  return marked.parser(tokens);
}

/** The links and images in a block that `htmlOf` shows only as text. */
export function refusedLinksIn(block: Token): (Tokens.Link | Tokens.Image)[] {
  const refused: Token[] = [];
  void marked.walkTokens([block], token => {
    if (token.type === 'link' && !WEB_ADDRESS.test(token.href)) refused.push(token);
    if (token.type === 'image' && !INLINE_IMAGE.test(token.href)) refused.push(token);
  });
  return refused as (Tokens.Link | Tokens.Image)[];
}
