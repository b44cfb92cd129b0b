// The script of the Lessons page: shows the view that the address's fragment names.
import { siteLoader } from '../embed/loader.js';
import { setUpDisplay } from '../src/display.js';
import { element, make } from '../src/dom.js';
import { showHome } from './home.js';
import { COURSE, findLesson } from './library.js';
import { showLesson } from './player.js';
import { showPresenter } from './presenter.js';
import { showAnswers, showWorksheet } from './worksheet.js';

const load = siteLoader();
let leaving = new AbortController();

async function fill(view: HTMLElement, signal: AbortSignal): Promise<void> {
  const [[route, id] = []] = new URLSearchParams(location.hash.slice(1));
  if (!route) return showHome(view);
  view.append(make('p', { className: 'empty' }, 'Loading…'));
  const [live, lessons] = await Promise.all([
    load(),
    id ? findLesson(id).then(lesson => [lesson]) : COURSE,
  ]);
  const [context, [lesson]] = [{ live, signal }, lessons];
  if (signal.aborted || !lesson) return;
  view.replaceChildren();
  if (route === 'present') await showPresenter(view, lesson, context);
  else if (route === 'worksheet') await showWorksheet(view, lessons, context);
  else if (route === 'answers') await showAnswers(view, lessons, context);
  else showLesson(view, lesson, context);
}

async function navigate(isFirst: boolean): Promise<void> {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const view = make('div');
  element('course').replaceChildren(view);
  try {
    await fill(view, signal);
  } catch (error) {
    view.replaceChildren(
      make('h1', {}, 'This did not open'),
      make('p', { role: 'alert' }, (error as Error).message),
      make('a', { href: '#' }, 'All lessons'),
    );
  }
  const heading = view.querySelector('h1');
  if (signal.aborted || !heading) return;
  document.title = `${heading.textContent} · tumblehop`;
  if (isFirst) return;
  // As after a page load, a screen reader starts from the top.
  heading.tabIndex = -1;
  heading.focus();
  scrollTo(0, 0);
}

setUpDisplay();
addEventListener('hashchange', () => void navigate(false));
void navigate(true);
