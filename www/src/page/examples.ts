// The menu of examples and of the user's own drafts.
import groups from 'build:examples';
import { button, element, make } from '../dom.js';
import { deleteDraft, type Draft, listDrafts } from './drafts.js';
import type { Source } from './workspace.js';

interface Listener {
  onExample(id: string): void;
  onDraft(draft: Draft): void;
}

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export class ExampleMenu {
  readonly #menu = element('examples');
  readonly #listener: Listener;
  #source: Source | undefined;

  constructor(listener: Listener) {
    this.#listener = listener;
    element('examples-button').addEventListener('click', () => void this.#fill());
  }

  show(source: Source): void {
    this.#source = source;
    element('examples-title').textContent = source.draft
      ? `${source.title} (edited)`
      : source.title;
    document.title = `${source.title} · tumblehop playground`;
  }

  async #fill(): Promise<void> {
    const examples = groups.map(({ title, examples }) => {
      const items = examples.map(({ id, title }) => [
        this.#choice(title, id === this.#source?.example, () => this.#listener.onExample(id)),
      ]);
      return section(title, items);
    });
    const drafts = (await listDrafts()).map(draft => this.#draftItem(draft));
    this.#menu.replaceChildren(
      ...examples,
      ...(drafts.length > 0 ? [section('Your work', drafts)] : []),
    );
  }

  #draftItem(draft: Draft): HTMLElement[] {
    const name = `${draft.title}, ${WHEN.format(draft.savedAt)}`;
    const open = this.#choice(name, draft.id === this.#source?.draft, () =>
      this.#listener.onDraft(draft),
    );
    const remove = button('×', () => {
      if (confirm(`Delete “${name}” from this browser?`))
        void deleteDraft(draft.id).then(() => this.#fill());
    });
    remove.ariaLabel = `Delete ${name}`;
    return [open, remove];
  }

  #choice(text: string, isCurrent: boolean, choose: () => void): HTMLElement {
    const choice = button(text, () => {
      this.#menu.hidePopover();
      choose();
    });
    choice.ariaCurrent = String(isCurrent);
    return choice;
  }
}

function section(title: string, items: HTMLElement[][]): HTMLElement {
  const list = make('ul', {}, ...items.map(item => make('li', {}, ...item)));
  return make('div', {}, make('h2', {}, title), list);
}
