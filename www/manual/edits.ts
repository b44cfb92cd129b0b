// Keeps a reader's edits to the docs' examples.
//
// An edit is saved as a draft, like any in the playground. The tab remembers which draft belongs to
// which example, so a reload brings it back, and a later visit shows the example as it was written.
import type { EditStore } from '../embed/element.js';
import { Autosave } from '../src/drafts/autosave.js';
import { loadDraft, randomId } from '../src/drafts/store.js';
import { ifAllowed } from '../src/if-allowed.js';

const PREFIX = 'tumblehop-1-example:';

const writer = randomId();

export const keepEdits: EditStore = async example => {
  const key = PREFIX + example.dataset.example;
  let id = ifAllowed(() => sessionStorage.getItem(key));
  const saved = id ? await loadDraft(id) : undefined;
  const remember = () => ifAllowed(() => id && sessionStorage.setItem(key, id));
  const onTarget = (target: string) => {
    id = target;
    remember();
  };
  const autosave = new Autosave({ draft: saved?.draft, writer, onTarget });
  return {
    document: saved?.document,
    save: document => {
      remember();
      autosave.save(document);
    },
    reset: () => ifAllowed(() => sessionStorage.removeItem(key)),
  };
};
