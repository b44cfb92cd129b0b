// Mounts a playground in an element. It touches neither the address nor storage: that is the page's job.
import { MountedApp } from '../generated/playground.js';
import type { PlaygroundDocument } from './document.js';
import { make } from './dom.js';
import { createEditor } from './editor/index.js';
import type { Engine } from './engine.js';
import { acceptDrops, chooseFiles, readFiles } from './files.js';

export const PANES = ['script', 'rows', 'picture', 'playback', 'sentence', 'result'] as const;
export type Pane = (typeof PANES)[number];
export type ExportKind = 'svg' | 'csv' | 'json' | 'js' | 'flink';

/** The type size, in pixels, at which one unit of a picture is one pixel. */
const BASE_FONT_SIZE = 14;
/** A picture with more room than this is magnified, up to a point, before it is stretched. */
const AMPLE_WIDTH = 760;
const MOST_MAGNIFICATION = 1.25;

export interface MountOptions {
  engine: Engine;
  document: PlaygroundDocument;
  /** All by default. */
  panes?: readonly Pane[];
  /** By default, the colour scheme of the element that it is in. */
  theme?: 'light' | 'dark';
  /** Where playback starts: 0 is before the first row. By default, the end. */
  step?: number;
  readOnly?: boolean;
  /** A page with a fragment for each diagnostic code, for problems to link to. */
  diagnosticsUrl?: string;
  /** Hears each of the user's edits. */
  onChange?: (document: PlaygroundDocument) => void;
  /** Sees each file that is opened or dropped, and returns true to keep it from the playground. */
  claimFile?: (name: string, text: string) => boolean;
}

export interface Playground {
  readonly document: PlaygroundDocument;
  /** The step that playback is at; undefined at the end. */
  readonly position: number | undefined;
  open(document: PlaygroundDocument, step?: number): void;
  /** Goes to a step, or without one to the end. */
  seek(step?: number): void;
  /** The picture, the result or the run, as it is at the current step. */
  export(kind: ExportKind): Promise<string>;
  destroy(): void;
}

/** `parent` needs styles/playground.css, in its document or its shadow root. */
export function mount(parent: Element | ShadowRoot, options: MountOptions): Playground {
  const element = parent.appendChild(make('div', { className: 'tumblehop' }));
  element.style.colorScheme = options.theme ?? '';
  let current = options.document;
  // An edit is reported in a task of its own, since copying out megabytes would add to a paste's.
  let unreported: number | undefined;
  const report = () => {
    if (unreported === undefined) return;
    clearTimeout(unreported);
    unreported = undefined;
    current = app.document() as PlaygroundDocument;
    options.onChange?.(current);
  };
  const exports: { resolve(text: string): void; reject(error: Error): void }[] = [];

  const connection = options.engine.connect({
    receive: message => {
      if (message.kind === 'reply') app.receive(message.bytes);
      else if (message.kind === 'progress') app.progress(message.share);
    },
    interrupted: reason => {
      for (const pending of exports.splice(0)) pending.reject(new Error('The run was stopped.'));
      app.interrupted(reason);
    },
  });
  const widths = new ResizeObserver(([entry]) => {
    const width =
      ((entry?.contentRect.width ?? 0) * BASE_FONT_SIZE) /
      parseFloat(getComputedStyle(element).fontSize);
    if (width > 0)
      app.resize(
        Math.round(width / Math.min(Math.max(width / AMPLE_WIDTH, 1), MOST_MAGNIFICATION)),
      );
  });
  const load = (files: File[]) => {
    const warnings: string[] = [];
    readFiles(files, warning => warnings.push(warning)).then(
      texts => {
        const unclaimed = texts.filter(([name, text]) => !options.claimFile?.(name, text));
        if (unclaimed.length > 0) app.load(unclaimed);
        if (warnings.length > 0) app.notify(warnings.join(' '));
      },
      (error: Error) => app.notify(error.message),
    );
  };

  const bridge = {
    send: (bytes: Uint8Array) =>
      connection.send({ kind: 'request', id: connection.id, bytes }, [bytes.buffer]),
    restart: (reason?: string) => connection.restart(reason),
    changed: () => (unreported ??= window.setTimeout(report)),
    exported: (text?: string, fault?: string) => {
      const pending = exports.shift();
      if (text === undefined) pending?.reject(new Error(fault));
      else pending?.resolve(text);
    },
    chooseFiles: () => chooseFiles(load),
    watchWidth: (canvas: Element) => widths.observe(canvas),
    createEditor,
  };
  const { panes = PANES, readOnly = false, diagnosticsUrl } = options;
  const app = new MountedApp(element, bridge, { panes, readOnly, diagnosticsUrl });
  app.open(current, options.step);
  if (!readOnly) acceptDrops(element, load);

  return {
    get document() {
      report();
      return current;
    },
    get position() {
      return app.position();
    },
    open: (opened, step) => {
      report();
      app.open((current = opened), step);
    },
    seek: step => app.seek(step),
    export: kind =>
      new Promise((resolve, reject) => {
        app.export(kind);
        exports.push({ resolve, reject });
      }),
    destroy: () => {
      report();
      widths.disconnect();
      connection.close();
      app.destroy();
      element.remove();
    },
  };
}
