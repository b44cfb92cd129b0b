// Searches the docs' sections, in the page. The text is fetched when the box is first used.
import { element, make } from '../src/dom.js';
import { type Entry, indexOf, type Match } from './search-index.js';

const MOST_RESULTS = 8;
const EXCERPT_LENGTH = 130;

type Search = (query: string) => HTMLElement[];

export function setUpSearch(): void {
  const [box, found] = [element<HTMLInputElement>('search'), element('found')];
  const [status, list] = found.children;
  const area = box.parentElement ?? box;
  let loading: Promise<Search> | undefined;

  const show = async () => {
    try {
      const results = (await (loading ??= load(box.dataset.src ?? '')))(box.value);
      list?.replaceChildren(...results);
      status?.replaceChildren(results.length > 0 ? '' : 'Nothing matches.');
    } catch {
      loading = undefined;
      status?.replaceChildren(
        'The search could not be loaded. Check the connection, and type again.',
      );
    }
    found.hidden = !box.value.trim() || !area.contains(document.activeElement);
  };
  box.oninput = box.onfocus = () => void show();
  area.onkeydown = event => {
    const stops = [box, ...found.querySelectorAll('a')];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) stops[stops.indexOf(event.target as HTMLInputElement) + by]?.focus();
    else if (event.key === 'Enter' && event.target === box && !found.hidden) stops[1]?.click();
    else if (event.key === 'Escape') [box.value, found.hidden] = ['', true];
    else return;
    if (found.hidden && event.key === 'Escape') box.focus();
    event.preventDefault();
  };
  for (const kind of ['click', 'focusin']) {
    document.addEventListener(kind, ({ target }) => {
      const isFollowed = kind === 'click' && target !== box;
      if (isFollowed || !area.contains(target as Node)) found.hidden = true;
    });
  }
}

async function load(address: string): Promise<Search> {
  const entries = (await (await fetch(address)).json()) as Entry[];
  const search = indexOf(entries);
  return query => search(query).slice(0, MOST_RESULTS).map(result);
}

function result({ page, title, anchor, heading, text, terms }: Match): HTMLElement {
  const address = document.querySelector<HTMLAnchorElement>(`a[data-page="${page}"]`)?.href ?? '';
  const match = text.toLowerCase().indexOf(terms[0] ?? '');
  const from = text.lastIndexOf(' ', Math.max(0, match - 30)) + 1;
  const start = match > 30 ? from : 0;
  const excerpt = `${start > 0 ? '…' : ''}${text.slice(start, start + EXCERPT_LENGTH)}`;
  const name = make('strong', {}, heading === title ? title : `${title} › ${heading}`);
  return make(
    'li',
    {},
    make('a', { href: `${address}#${anchor}` }, name, make('span', {}, excerpt)),
  );
}
