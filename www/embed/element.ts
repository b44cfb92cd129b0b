// The <tumblehop-playground> element. Its children hold the example, and show until it comes into view.
import type { PlaygroundDocument } from '../src/document.js';
import type { Playground } from '../src/mount.js';
import type { ShowOptions } from './live.js';
import type { Loader } from './loader.js';

const NAME = 'tumblehop-playground';

/** The options that attributes, or an iframe's query, ask for. */
export function optionsFrom(get: (name: string) => string | null): Omit<ShowOptions, 'document'> {
  const step = get('step') ?? '';
  return {
    panes: get('panes')?.split(/[\s,]+/),
    theme: (['light', 'dark'] as const).find(theme => theme === get('theme')),
    step: /^\d{1,9}$/.test(step) ? Number(step) : undefined,
    readOnly: ![null, 'false'].includes(get('readonly')),
    hasFooter: true,
  };
}

export function defineElement(load: Loader): void {
  if (customElements.get(NAME)) return;
  const sightings = new IntersectionObserver(
    entries => {
      for (const { target, isIntersecting } of entries)
        if (isIntersecting) void (target as Example).start();
    },
    { rootMargin: '200px' },
  );

  class Example extends HTMLElement {
    #playground: Playground | undefined;
    /** The reader's edits, which outlast a move within the page. */
    #edited: PlaygroundDocument | undefined;

    connectedCallback(): void {
      // While the page is being parsed, the children may not be there yet.
      const watch = () => this.isConnected && sightings.observe(this);
      if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', watch);
      else watch();
    }

    disconnectedCallback(): void {
      sightings.unobserve(this);
      this.#playground?.destroy();
      this.#playground = undefined;
    }

    async start(): Promise<void> {
      // If this fails, the children stay, and the next time that it comes into view tries again.
      const live = await load();
      if (!this.isConnected || this.#playground) return;
      sightings.unobserve(this);
      this.#playground = live.show(this, {
        ...optionsFrom(name => this.getAttribute(name)),
        document: this.#edited ?? documentIn(this),
        onChange: document => (this.#edited = document),
      });
    }
  }
  customElements.define(NAME, Example);
}

function documentIn(element: HTMLElement): PlaygroundDocument {
  const [script, compare] = ['[data-script]', '[data-compare]'].map(part =>
    element.querySelector(part),
  );
  return {
    script: script ? textOf(script) : '',
    ...(compare ? { compare: textOf(compare) } : {}),
    inputs: Array.from(element.querySelectorAll<HTMLElement>('[data-input]'), input => ({
      name: input.dataset.input ?? '',
      text: textOf(input),
    })),
  };
}

/** Without the indentation of the HTML around it. Tabs are left, as they may separate cells. */
function textOf(element: Element): string {
  const lines = (element.textContent ?? '').replace(/^ *\n|\n *$/g, '').split('\n');
  const indents = lines.map(line => line.search(/[^ ]/)).filter(indent => indent >= 0);
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map(line => line.slice(shared)).join('\n');
}
