// Ties the playground to the address and to the drafts.
//
// Opening an example, a link or a file changes no draft. The first edit after that starts a new
// one, and the history entry remembers which, so Back and a reload both return to it.
import groups from 'build:examples';
import type { PlaygroundDocument } from '../document.js';
import { fromFragment, type Shared, toFragment } from '../share.js';
import { type Draft, listDrafts, loadDraft, saveDraft } from './drafts.js';

/** Safari refuses to rewrite the address much more often than this, in milliseconds. */
const ADDRESS_DELAY = 350;
const EXAMPLE = 'example=';

const examples = groups.flatMap(group => group.examples);

/** What is open. It is also the history entry's state. */
export interface Source {
  title: string;
  example?: string;
  draft?: string;
}

export interface Opened extends Shared {
  source: Source;
  /** It stands in for a link that did not open, which must stay in the address. */
  isStandIn?: boolean;
}

interface Listener {
  /** `source` or the list of drafts has changed. */
  onSource(source: Source): void;
  onMessage(message: string): void;
}

export class Workspace {
  readonly #listener: Listener;
  #source: Source = { title: '' };
  /** Drafts that another tab has edited. An edit here then starts a new one, so that both are kept. */
  readonly #taken = new Set<string>();
  readonly #tabs = new BroadcastChannel('tumblehop-drafts');
  #addressTimer: number | undefined;
  #hasWarned = false;

  constructor(listener: Listener) {
    this.#listener = listener;
    this.#tabs.onmessage = ({ data }: MessageEvent<string>) => this.#taken.add(data);
  }

  /** What the history entry or the address stands for; failing that the last draft, or the first example. */
  async fromAddress(): Promise<Opened> {
    const [state, fragment] = [history.state as Source | null, location.hash.slice(1)];
    const remembered = state?.draft && (await this.draft({ id: state.draft, title: state.title }));
    if (remembered) return remembered;
    try {
      if (fragment.startsWith(EXAMPLE)) return this.example(fragment.slice(EXAMPLE.length));
      if (fragment) return { ...(await fromFragment(fragment)), source: { title: 'Shared link' } };
    } catch (error) {
      this.#listener.onMessage((error as Error).message);
    }
    const [newest] = await listDrafts();
    const opened = (newest && (await this.draft(newest))) ?? this.example(examples[0]?.id ?? '');
    return { ...opened, isStandIn: fragment !== '' };
  }

  example(id: string): Opened {
    const example = examples.find(example => example.id === id);
    if (!example) throw new Error('This link is to an example that does not exist.');
    return {
      document: example.document,
      step: example.step,
      source: { title: example.title, example: id },
    };
  }

  async draft({ id, title }: Pick<Draft, 'id' | 'title'>): Promise<Opened | undefined> {
    const document = await loadDraft(id);
    return document && { document, source: { title, draft: id } };
  }

  /** Notes what is now open. A choice of the user's gets a history entry of its own. */
  enter({ source, document, isStandIn }: Opened, isNewEntry: boolean): void {
    clearTimeout(this.#addressTimer);
    this.#source = source;
    this.#listener.onSource(source);
    if (isStandIn) return;
    if (isNewEntry)
      history.pushState(source, '', source.example ? `#${EXAMPLE}${source.example}` : '#');
    else if (source.draft) history.replaceState(source, '');
    if (source.draft || (isNewEntry && !source.example)) void this.#writeAddress(document);
  }

  edited(document: PlaygroundDocument): void {
    const { title, draft } = this.#source;
    const id = draft && !this.#taken.has(draft) ? draft : Math.random().toString(36).slice(2);
    const saved = saveDraft({ id, title, savedAt: Date.now() }, document);
    this.#tabs.postMessage(id);
    if (id !== draft) {
      this.#source = { title, draft: id };
      history.replaceState(this.#source, '');
      this.#listener.onSource(this.#source);
    }
    void saved.then(isKept => isKept || this.#warnOnce());
    clearTimeout(this.#addressTimer);
    this.#addressTimer = window.setTimeout(() => void this.#writeAddress(document), ADDRESS_DELAY);
  }

  async #writeAddress(document: PlaygroundDocument): Promise<void> {
    const source = this.#source;
    const fragment = await toFragment({ document });
    if (source === this.#source) history.replaceState(source, '', `#${fragment ?? ''}`);
  }

  #warnOnce(): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    this.#listener.onMessage('This browser will not store your work. Keep it with Share.');
  }
}
