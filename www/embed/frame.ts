// The script of embed.html: one example for an iframe, from a share link's fragment.
import { element } from '../src/dom.js';
import { fromFragment } from '../src/share.js';
import { optionsFrom } from './attributes.js';
import { reportHeight } from './frame-height.js';
import { siteLoader } from './loader.js';

const load = siteLoader();

async function start(): Promise<void> {
  const query = new URLSearchParams(location.search);
  const options = optionsFrom(name => query.get(name));
  if (options.theme) document.documentElement.style.colorScheme = options.theme;
  const [live, shared] = await Promise.all([load(), fromFragment(location.hash.slice(1))]);
  live.show(element('example'), { ...shared, ...options });
}

addEventListener('hashchange', () => location.reload());
void start()
  .catch((error: Error) => (element('example').textContent = error.message))
  // Not sooner, or the frame would shrink to its line of "Loading…" and grow again.
  .then(reportHeight);
