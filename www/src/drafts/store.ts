// Keeps drafts in the browser. docs/stored.md has the format.
import { createStore, del, get, promisifyRequest, set, values } from 'idb-keyval';
import type { PlaygroundDocument } from '../document.js';
import { excerptOf, titleOf, uniqueTitle } from './title.js';
import { releaseUnsaved, unsavedEdits } from './unsaved.js';

export interface Draft {
  id: string;
  title: string;
  /** Epoch milliseconds. Each save raises it, so it also tells one revision from another. */
  savedAt: number;
  /** The user chose the title, so it does not follow the script. */
  isNamed?: boolean;
  excerpt?: string;
  /** Stands for the tab that saved it last. */
  writer?: string;
}

export interface SavedWork {
  draft: Draft;
  document: PlaygroundDocument;
}

/** An edit that `writer` made to the revision `base`. */
export interface Edit {
  base: Draft;
  document: PlaygroundDocument;
  writer: string;
}

// The format's version is in the names. Documents are kept apart, so that listing drafts reads none.
const drafts = createStore('tumblehop-1-drafts', 'drafts');
const documents = createStore('tumblehop-1-documents', 'documents');
/** What storage refused, kept for this visit. No stored draft has one of these ids. */
const unstored = new Map<string, SavedWork>();
let recovery: Promise<unknown> | undefined;

export function randomId(): string {
  return Math.random().toString(36).slice(2);
}

/** Whether a draft that was just saved will outlast the page. */
export function isStored(id: string): boolean {
  return !unstored.has(id);
}

/** Adds a draft under an id that no stored one has. A title that is taken gets a number. */
export async function addDraft({ draft, document }: SavedWork): Promise<Draft> {
  try {
    // The document goes first, so that no listed draft lacks one.
    await set(draft.id, document, documents);
    const added = await putDraft(draft.id, () => draft);
    unstored.delete(draft.id);
    return added ?? draft;
  } catch {
    unstored.set(draft.id, { draft, document });
    return draft;
  }
}

/**
 * Saves a document over the revision `base`. Gives undefined, and leaves the stored document alone,
 * if the draft has been saved or deleted since, or if storage refuses.
 */
export async function updateDraft({ base, document, writer }: Edit): Promise<Draft | undefined> {
  const kept = unstored.get(base.id);
  if (kept) return addDraft({ draft: revised(kept.draft, document, writer), document });
  try {
    const saved = await putDraft(base.id, stored =>
      stored?.savedAt === base.savedAt ? revised(stored, document, writer) : undefined,
    );
    if (saved) await set(base.id, document, documents);
    return saved;
  } catch {
    return undefined;
  }
}

/** A draft's record as it is once `document` is saved in it. */
export function revised(draft: Draft, document: PlaygroundDocument, writer: string): Draft {
  return {
    ...draft,
    title: draft.isNamed ? draft.title : titleOf(document),
    excerpt: excerptOf(document),
    savedAt: Math.max(Date.now(), draft.savedAt + 1),
    writer,
  };
}

/** Undefined if the draft is gone. */
export async function renameDraft(id: string, title: string): Promise<Draft | undefined> {
  const renamed = (draft: Draft) => ({ ...draft, title, isNamed: true });
  const kept = unstored.get(id);
  if (kept) return addDraft({ ...kept, draft: renamed(kept.draft) });
  return orElse(() => putDraft(id, stored => stored && renamed(stored)), undefined);
}

/** Newest first. */
export async function listDrafts(): Promise<Draft[]> {
  await recoverOnce();
  const stored = await orElse(() => values<Draft>(drafts), []);
  const all = [...stored, ...Array.from(unstored.values(), ({ draft }) => draft)];
  return all.sort((a, b) => b.savedAt - a.savedAt);
}

export async function loadDraft(id: string): Promise<SavedWork | undefined> {
  await recoverOnce();
  const load = async () => {
    // In this order, a save in between leaves an old revision, and so can't be saved over.
    const draft = await get<Draft>(id, drafts);
    const document = await get<PlaygroundDocument>(id, documents);
    return draft && document && { draft, document };
  };
  return unstored.get(id) ?? orElse(load, undefined);
}

/** Gives what it deleted, which `addDraft` puts back. */
export async function deleteDraft(id: string): Promise<SavedWork | undefined> {
  const deleted = await loadDraft(id);
  unstored.delete(id);
  await orElse(() => Promise.all([del(id, drafts), del(id, documents)]), undefined);
  return deleted;
}

function recoverOnce(): Promise<unknown> {
  return (recovery ??= Promise.allSettled(unsavedEdits<Edit>().map(recover)));
}

/** Finishes a save that was cut short, which may have got as far as the draft's record. */
async function recover({ base, document, writer }: Edit): Promise<void> {
  const stored = await get<Draft>(base.id, drafts);
  const revision = stored?.writer === writer ? stored : base;
  const id = stored ? randomId() : base.id;
  const saved =
    (await updateDraft({ base: revision, document, writer })) ??
    (await addDraft({ draft: revised({ ...base, id }, document, writer), document }));
  if (isStored(saved.id)) releaseUnsaved(base.id);
}

/** Reads and writes a record in one transaction, so that no other tab comes between. */
function putDraft(
  id: string,
  change: (stored: Draft | undefined) => Draft | undefined,
): Promise<Draft | undefined> {
  return drafts('readwrite', async store => {
    const all = await promisifyRequest(store.getAll() as IDBRequest<Draft[]>);
    const changed = change(all.find(draft => draft.id === id));
    if (!changed) return undefined;
    const taken = new Set(all.filter(draft => draft.id !== id).map(({ title }) => title));
    const draft = { ...changed, title: uniqueTitle(changed.title, taken) };
    store.put(draft, id);
    await promisifyRequest(store.transaction);
    return draft;
  });
}

async function orElse<T, Fallback>(
  attempt: () => Promise<T>,
  fallback: Fallback,
): Promise<T | Fallback> {
  try {
    return await attempt();
  } catch {
    return fallback;
  }
}
