// The script of embed.html: one example for an iframe, from a share link's fragment.
import { element } from '../src/dom.js';
import { fromFragment } from '../src/share.js';
import { optionsFrom } from './element.js';
import { siteLoader } from './loader.js';

const load = siteLoader();

async function start(): Promise<void> {
  const query = new URLSearchParams(location.search);
  const options = optionsFrom(name => query.get(name));
  if (options.theme) document.documentElement.style.colorScheme = options.theme;
  const [live, shared] = await Promise.all([load(), fromFragment(location.hash.slice(1))]);
  live.show(element('example'), {
    ...options,
    document: shared.document,
    step: options.step ?? shared.step,
  });
}

addEventListener('hashchange', () => location.reload());
start().catch((error: Error) => (element('example').textContent = error.message));
