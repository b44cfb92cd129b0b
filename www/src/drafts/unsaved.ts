// Holds an edit whose save was cut short by leaving the page, until the next page finishes it.
//
// IndexedDB drops a write that is under way when its page goes. Local storage is written at once.
import { ifAllowed } from '../if-allowed.js';

const PREFIX = 'tumblehop-1-unsaved:';

export function holdUnsaved(id: string, edit: unknown): void {
  ifAllowed(() => localStorage.setItem(PREFIX + id, JSON.stringify(edit)));
}

export function releaseUnsaved(id: string): void {
  ifAllowed(() => localStorage.removeItem(PREFIX + id));
}

export function unsavedEdits<Edit>(): Edit[] {
  const keys = ifAllowed(() => Object.keys(localStorage)) ?? [];
  return keys
    .filter(key => key.startsWith(PREFIX))
    .flatMap(key => ifAllowed(() => JSON.parse(localStorage.getItem(key) ?? '') as Edit) ?? []);
}
