// The script of a docs page.
import { defineElement } from '../embed/element.js';
import { siteLoader } from '../embed/loader.js';
import { setUpDisplay } from '../src/display.js';
import { element } from '../src/dom.js';
import { keepEdits } from './edits.js';
import { setUpSearch } from './search.js';

setUpDisplay();
setUpSearch();
defineElement(siteLoader(), keepEdits);

const contents = element('contents');
contents.addEventListener('click', () => contents.togglePopover(false));
contents.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' });
