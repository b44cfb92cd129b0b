// The Share dialog: a link and two ways to embed, where the work fits in a link, and a file in any case.
import { button, download, element, make } from '../dom.js';
import { FILE_EXTENSION, type Shared, toFile, toFragment } from '../share.js';
import { elementSnippet, frameSnippet } from './snippets.js';

export function setUpSharing(shared: () => Shared, fileName: () => string): void {
  const address = (path: string) => new URL(path, location.href).href;

  const show = async () => {
    const fragment = await toFragment(shared());
    const embeds = () => [
      ...field('Frame', frameSnippet(address(`embed.html#${fragment}`), address('embed.js'))),
      ...field('Element', elementSnippet(shared(), address('embed.js'))),
    ];
    // The workshop file has no site around it to embed from.
    const fields = () => [
      ...field('Link', address(`#${fragment}`)),
      ...(location.protocol === 'file:' ? [] : embeds()),
    ];
    element('share-fields').replaceChildren(...(fragment ? fields() : []));
    element('share-note').textContent = fragment
      ? 'The link holds the script, the rows and what is on screen. Nothing is sent to a server.'
      : 'This is too large for a link. Save it as a file, which opens when dropped on the playground.';
    element<HTMLDialogElement>('share').showModal();
  };
  element('share-button').onclick = () => void show();
  element('share-save').onclick = () =>
    download(
      fileName() + FILE_EXTENSION,
      new Blob([toFile(shared())], { type: 'application/json' }),
    );
}

/** A name, its text and a button that copies it. */
function field(name: string, value: string): HTMLElement[] {
  const id = `share-${name.toLowerCase()}`;
  const label = make('label', { htmlFor: id }, name);
  const text = make('textarea', { id, value, rows: 1, readOnly: true, wrap: 'off' });
  text.onfocus = () => text.select();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(value);
      element('share-note').textContent = `The ${name.toLowerCase()} is copied.`;
    } catch {
      text.focus();
      element('share-note').textContent =
        'The browser did not allow copying. The text is selected, for you to copy.';
    }
  };
  const copier = button('Copy', () => void copy());
  copier.ariaLabel = `Copy the ${name.toLowerCase()}`;
  copier.classList.toggle('primary', name === 'Link');
  return [label, text, copier];
}
