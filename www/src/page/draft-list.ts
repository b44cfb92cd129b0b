// "Your work" in the examples menu: the drafts, and what can be done with each.
import { button, make } from '../dom.js';
import {
  addDraft,
  deleteDraft,
  type Draft,
  listDrafts,
  loadDraft,
  randomId,
  renameDraft,
  type SavedWork,
} from '../drafts/store.js';
import { excerptOf } from '../drafts/title.js';

export interface DraftListener {
  onNew(): void;
  onOpen(id: string): void;
  onRenamed(draft: Draft): void;
}

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const LONGEST_NAME = 70;

export class DraftList {
  readonly #list = make('ul');
  readonly #listener: DraftListener;
  /** Each keeps its place in the list, with an Undo, until the page is left. */
  readonly #deleted = new Map<string, SavedWork>();
  readonly element: HTMLElement;
  currentId: string | undefined;

  constructor(listener: DraftListener) {
    this.#listener = listener;
    const heading = make(
      'div',
      { className: 'heading' },
      make('h2', {}, 'Your work'),
      button('New', () => listener.onNew()),
    );
    this.element = make('div', { id: 'drafts' }, heading, this.#list);
  }

  /** Reads the drafts afresh, as other tabs change them. The keyboard goes to the draft `focusId`. */
  async refresh(focusId?: string): Promise<void> {
    const stored = await Promise.all((await listDrafts()).map(withExcerpt));
    const drafts = [...stored, ...Array.from(this.#deleted.values(), ({ draft }) => draft)];
    drafts.sort((a, b) => b.savedAt - a.savedAt);
    const items = drafts.map(draft =>
      this.#deleted.has(draft.id) ? this.#deletedItem(draft) : this.#item(draft),
    );
    const none = make('li', { className: 'none' }, 'What you edit is kept here, in this browser.');
    this.#list.replaceChildren(...(items.length > 0 ? items : [none]));
    items[drafts.findIndex(({ id }) => id === focusId)]?.querySelector('button')?.focus();
  }

  #item(draft: Draft): HTMLElement {
    const details = [WHEN.format(draft.savedAt), draft.excerpt].filter(Boolean).join(' · ');
    const open = button('', () => this.#listener.onOpen(draft.id));
    open.append(make('span', {}, draft.title), make('small', {}, details));
    open.className = 'draft';
    open.ariaCurrent = String(draft.id === this.currentId);
    const item: HTMLElement = make(
      'li',
      {},
      open,
      action('Rename', draft, () => this.#startRenaming(item, draft)),
      action('Duplicate', draft, () => void this.#duplicate(draft)),
      action('Delete', draft, () => void this.#delete(draft)),
    );
    return item;
  }

  #deletedItem(draft: Draft): HTMLElement {
    const undo = button('Undo', () => void this.#restore(draft));
    undo.ariaLabel = `Undo deleting ${draft.title}`;
    return make('li', { className: 'deleted' }, make('span', {}, `Deleted “${draft.title}”`), undo);
  }

  #startRenaming(item: HTMLElement, { id, title }: Draft): void {
    const cancel = () => void this.refresh(id);
    const field = make('input', {
      type: 'text',
      value: title,
      ariaLabel: 'Name',
      required: true,
      pattern: '.*\\S.*',
      maxLength: LONGEST_NAME,
    });
    const form = make('form', {}, field, make('button', {}, 'Save'), button('Cancel', cancel));
    form.onsubmit = event => {
      event.preventDefault();
      void this.#rename(id, field.value.trim());
    };
    form.onkeydown = event => {
      if (event.key !== 'Escape') return;
      // It would close the whole menu.
      event.preventDefault();
      cancel();
    };
    item.replaceChildren(form);
    field.focus();
    field.select();
  }

  async #rename(id: string, title: string): Promise<void> {
    const renamed = await renameDraft(id, title);
    if (renamed) this.#listener.onRenamed(renamed);
    await this.refresh(id);
  }

  async #duplicate({ id }: Draft): Promise<void> {
    const [original, copyId] = [await loadDraft(id), randomId()];
    if (original) {
      const draft = { ...original.draft, id: copyId, savedAt: Date.now() };
      await addDraft({ draft, document: original.document });
    }
    await this.refresh(copyId);
  }

  async #delete({ id }: Draft): Promise<void> {
    const deleted = await deleteDraft(id);
    if (deleted) this.#deleted.set(id, deleted);
    await this.refresh(id);
  }

  async #restore({ id }: Draft): Promise<void> {
    const deleted = this.#deleted.get(id);
    this.#deleted.delete(id);
    if (deleted) await addDraft(deleted);
    await this.refresh(id);
  }
}

function action(verb: string, { title }: Draft, act: () => void): HTMLElement {
  return Object.assign(button(verb, act), { ariaLabel: `${verb} ${title}` });
}

/** Drafts of the first release have no excerpt, and many share a title. */
async function withExcerpt(draft: Draft): Promise<Draft> {
  const saved = draft.excerpt === undefined && (await loadDraft(draft.id));
  return saved ? { ...draft, excerpt: excerptOf(saved.document) } : draft;
}
