// Find and replace, by Ctrl+F or by a button in the editor's corner.
import { openSearchPanel, search, searchKeymap } from '@codemirror/search';
import { EditorView, keymap, ViewPlugin } from '@codemirror/view';
import { button } from '../dom.js';

/** The rest of CodeMirror's search keys need several cursors, which these editors do not have. */
const KEYS = ['Mod-f', 'F3', 'Mod-g', 'Mod-Alt-g', 'Escape'];

/** Below this many characters a text is seen at a glance, and the button would only cover some. */
const LONG_TEXT = 1000;

const findButton = ViewPlugin.define(view => {
  const find = button('Find', () => openSearchPanel(view));
  // It is for pointers. The keyboard has a shortcut, and is spared a stop in every editor.
  Object.assign(find, { className: 'find', title: 'Find and replace (Ctrl+F)', tabIndex: -1 });
  // It shows only while the editor has the focus, which Safari would not hand to a button.
  find.onmousedown = event => event.preventDefault();
  const update = () => (find.hidden = view.state.doc.length < LONG_TEXT);
  update();
  view.dom.append(find);
  return { update, destroy: () => find.remove() };
});

export const findAndReplace = [
  search({ top: true, scrollToMatch: range => EditorView.scrollIntoView(range, { y: 'center' }) }),
  keymap.of(searchKeymap.filter(({ key = '' }) => KEYS.includes(key))),
  findButton,
];
