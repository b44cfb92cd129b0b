// The heavy part of a live example: playgrounds in shadow roots, on one engine. See loader.ts.
import styles from 'build:shadow-styles';
import type { PlaygroundDocument, Still, StillOptions } from '../src/document.js';
import { make } from '../src/dom.js';
import { Engine } from '../src/engine.js';
import { mount, type MountOptions, PANES, type Playground } from '../src/mount.js';
import { toFragment } from '../src/share.js';
import { handOver } from './loader.js';

/** Pages of the site. */
export interface Links {
  playground: string;
  diagnostics: string;
}

export interface ShowOptions extends Omit<MountOptions, 'engine' | 'panes'> {
  /** Names that are no pane's are ignored. */
  panes?: string[] | undefined;
  /** Adds Reset, and a link to the full playground. */
  hasFooter?: boolean;
}

export interface Live {
  /** Shows a playground in place of the host's children, until it is destroyed. */
  show(host: HTMLElement, options: ShowOptions): Playground;
  still(document: PlaygroundDocument, options: StillOptions): Promise<Still>;
}

export async function startLive(wasm: URL | BufferSource, links: Links): Promise<Live> {
  const engine = await Engine.load(wasm);
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);

  const show = (host: HTMLElement, { hasFooter, ...options }: ShowOptions): Playground => {
    const root = host.shadowRoot ?? host.attachShadow({ mode: 'open' });
    const frame = make('div', { className: 'frame' });
    frame.style.colorScheme = options.theme ?? '';
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
    root.replaceChildren(frame);

    const link = make('a', { target: '_blank' }, 'Open in the playground');
    const reset = make('button', { hidden: true }, 'Reset');
    const follow = async (document: PlaygroundDocument) => {
      reset.hidden = document === options.document;
      const fragment = await toFragment({ document });
      link.hidden = !fragment;
      link.href = `${links.playground}#${fragment}`;
    };
    const panes = PANES.filter(pane => options.panes?.includes(pane));
    const playground = mount(frame, {
      ...options,
      engine,
      panes: panes.length > 0 ? panes : PANES,
      diagnosticsUrl: links.diagnostics,
      onChange: document => {
        options.onChange?.(document);
        if (hasFooter) void follow(document);
      },
    });
    if (hasFooter) {
      reset.onclick = () => {
        playground.open(options.document, options.step);
        link.focus();
        void follow(options.document);
      };
      frame.append(make('div', { className: 'site footer' }, reset, link));
      void follow(options.document);
    }
    return playground;
  };
  return { show, still: (document, options) => engine.still(document, options) };
}

handOver(startLive);
