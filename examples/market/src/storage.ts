// Keeps the pipeline's snapshot in IndexedDB, so that the page goes on after a reload.
const STORE = 'snapshots';
const KEY = 'market';

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function openDatabase(): Promise<IDBDatabase> {
  const request = indexedDB.open('market');
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  return result(request);
}

/** A browser may refuse storage. The page then works without. */
const database = await openDatabase().catch(() => undefined);

export async function loadSnapshot(): Promise<Uint8Array | undefined> {
  return database && result(database.transaction(STORE).objectStore(STORE).get(KEY));
}

export function storeSnapshot(snapshot: Uint8Array): void {
  const transaction = database?.transaction(STORE, 'readwrite');
  transaction?.objectStore(STORE).put(snapshot, KEY);
  // At once, since the page may be closing.
  transaction?.commit();
}
