// Saves the edits of one open document, and never over work from elsewhere.
//
// Edits go to the draft that was opened only if no other tab has it open, and it is still the
// revision that this tab saw. Otherwise they start a new draft, and both are kept.
import type { PlaygroundDocument } from '../document.js';
import { addDraft, type Draft, type Edit, randomId, revised, updateDraft } from './store.js';
import { holdUnsaved, releaseUnsaved } from './unsaved.js';

interface AutosaveOptions {
  /** The draft to go on with. Without one, the first edit starts a new draft. */
  draft?: Draft | undefined;
  /** A title of the user's for a new draft. */
  name?: string | undefined;
  /** Stands for this tab in the drafts that it saves. */
  writer: string;
  /** Edits now go to this draft. Called before the save, which a reload may cut short. */
  onTarget(id: string): void;
  onSaved?(draft: Draft): void;
  /** Edits can't go on in this draft, and have started a new one. */
  onConflict?(draft: Draft): void;
}

/** A tab says which draft it `opened`, and any that has it open answers that it is `inUse`. */
interface TabMessage {
  opened?: string;
  inUse?: string;
}

export class Autosave {
  readonly #options: AutosaveOptions;
  readonly #tabs = new BroadcastChannel('tumblehop-open-drafts');
  #draft: Draft | undefined;
  #isInUseElsewhere = false;
  #hasSaved = false;
  /** The newest edit, until it is saved. */
  #pending: PlaygroundDocument | undefined;
  /** The draft under whose id the pending edit was held, when the page was left. */
  #heldId: string | undefined;

  constructor(options: AutosaveOptions) {
    this.#options = options;
    this.#draft = options.draft;
    this.#tabs.onmessage = ({ data }: MessageEvent<TabMessage>) => {
      const id = this.#draft?.id;
      if (!id || this.#isInUseElsewhere) return;
      if (data.opened === id) this.#tabs.postMessage({ inUse: id } satisfies TabMessage);
      if (data.inUse === id) this.#isInUseElsewhere = true;
    };
    if (options.draft) this.#tabs.postMessage({ opened: options.draft.id } satisfies TabMessage);
  }

  save(document: PlaygroundDocument): void {
    const isSaving = this.#pending !== undefined;
    this.#pending = document;
    if (!isSaving) void this.#flush();
  }

  /** Lets other tabs have the draft. Edits that were handed in are still saved. */
  close(): void {
    this.#tabs.close();
  }

  async #flush(): Promise<void> {
    addEventListener('pagehide', this.#hold);
    while (this.#pending) {
      const document = this.#pending;
      this.#draft = (await this.#update(document)) ?? (await this.#add(document));
      this.#hasSaved = true;
      if (this.#pending === document) this.#pending = undefined;
      this.#options.onSaved?.(this.#draft);
    }
    removeEventListener('pagehide', this.#hold);
    // The browser kept the page, and the user has come back to it.
    if (this.#heldId) releaseUnsaved(this.#heldId);
    this.#heldId = undefined;
  }

  readonly #hold = (): void => {
    const [base, document] = [this.#draft, this.#pending];
    if (!base || !document) return;
    this.#heldId = base.id;
    holdUnsaved(base.id, { base, document, writer: this.#options.writer } satisfies Edit);
  };

  async #update(document: PlaygroundDocument): Promise<Draft | undefined> {
    if (!this.#draft || this.#isInUseElsewhere) return undefined;
    if (!this.#hasSaved) this.#options.onTarget(this.#draft.id);
    return updateDraft({ base: this.#draft, document, writer: this.#options.writer });
  }

  async #add(document: PlaygroundDocument): Promise<Draft> {
    const [id, previous] = [randomId(), this.#draft];
    const name = previous?.isNamed ? previous.title : this.#options.name;
    const blank = { id, title: name ?? '', savedAt: 0, ...(name ? { isNamed: true } : {}) };
    [this.#draft, this.#isInUseElsewhere] = [blank, false];
    this.#options.onTarget(id);
    if (previous) this.#options.onConflict?.(previous);
    return addDraft({ draft: revised(blank, document, this.#options.writer), document });
  }
}
