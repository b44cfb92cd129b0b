// Keeps the user's work in the browser. Each line of edits is a draft of its own, so none overwrites another.
import { createStore, del, get, set, values } from 'idb-keyval';
import type { PlaygroundDocument } from '../document.js';

export interface Draft {
  id: string;
  title: string;
  /** Epoch milliseconds. */
  savedAt: number;
}

// The format's version is in the names. Documents are kept apart, so that listing drafts reads none.
const drafts = createStore('tumblehop-1-drafts', 'drafts');
const documents = createStore('tumblehop-1-documents', 'documents');
/** All that was saved in this visit, so that the menu works where storage is refused. */
const inMemory = new Map<string, { draft: Draft; document: PlaygroundDocument }>();

/** Says whether it will outlast the page. */
export async function saveDraft(draft: Draft, document: PlaygroundDocument): Promise<boolean> {
  inMemory.set(draft.id, { draft, document });
  try {
    await Promise.all([set(draft.id, document, documents), set(draft.id, draft, drafts)]);
    return true;
  } catch {
    return false;
  }
}

/** Newest first. */
export async function listDrafts(): Promise<Draft[]> {
  const stored = await orElse(() => values<Draft>(drafts), []);
  const all = [
    ...stored.filter(({ id }) => !inMemory.has(id)),
    ...[...inMemory.values()].map(it => it.draft),
  ];
  return all.sort((a, b) => b.savedAt - a.savedAt);
}

export async function loadDraft(id: string): Promise<PlaygroundDocument | undefined> {
  return (
    inMemory.get(id)?.document ?? orElse(() => get<PlaygroundDocument>(id, documents), undefined)
  );
}

export async function deleteDraft(id: string): Promise<void> {
  inMemory.delete(id);
  await orElse(() => Promise.all([del(id, drafts), del(id, documents)]), undefined);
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
