// Notices what a later version has stored in this browser, as when an old workshop file is opened.
// Each name in storage holds its format's version, so such work is neither read nor overwritten.

const VERSION = 1;
const MESSAGE =
  'A newer version of tumblehop has stored work in this browser. It is safe, but only that version can show it.';

export async function mentionLaterStorage(show: (message: string) => void): Promise<void> {
  const isLater = (name = '') => Number(/^tumblehop-(\d+)-/.exec(name)?.[1]) > VERSION;
  try {
    const databases = (await indexedDB.databases()).map(({ name }) => name);
    if ([...Object.keys(localStorage), ...databases].some(isLater)) show(MESSAGE);
  } catch {
    // Where storage is refused, nothing is stored.
  }
}
