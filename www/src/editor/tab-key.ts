// Lets Tab type a tab in tab-separated rows, without trapping someone who moves by keyboard.
//
// Tab types only once the user has clicked or typed in the editor, so tabbing through the page
// passes it by. Escape gives the key back, and Shift+Tab always leaves.
import { type EditorState, StateEffect, StateField } from '@codemirror/state';
import { EditorView, keymap, showPanel } from '@codemirror/view';
import { make } from '../dom.js';

const HINT = 'Tab types a tab. To move on, press Escape and then Tab.';

const setEditing = StateEffect.define<boolean>();

const isEditing = StateField.define<boolean>({
  create: () => false,
  update: (old, transaction) =>
    transaction.effects.find(effect => effect.is(setEditing))?.value ??
    (old || ['input', 'delete', 'select'].some(kind => transaction.isUserEvent(kind))),
  provide: field =>
    showPanel.compute([field, 'doc', 'selection'], state => (typesTab(state) ? hint : null)),
});

function hint() {
  return { dom: make('p', { className: 'tab-hint', role: 'status' }, HINT) };
}

function typesTab(state: EditorState): boolean {
  if (state.readOnly || !state.field(isEditing)) return false;
  const [first, current] = [state.doc.line(1), state.doc.lineAt(state.selection.main.head)];
  // A first word with no separator after it yet may be the start of such rows.
  if (state.doc.lines === 1 && /^[\p{L}\d_ ]+$/u.test(first.text)) return true;
  // Tabs that only indent, as in JSON or XML, separate nothing.
  return [first, current].some(({ text }) => text.trimStart().includes('\t'));
}

function insertTab(view: EditorView): boolean {
  if (!typesTab(view.state)) return false;
  view.dispatch(view.state.replaceSelection('\t'), { userEvent: 'input', scrollIntoView: true });
  return true;
}

function releaseTab(view: EditorView): boolean {
  view.dispatch({ effects: setEditing.of(false) });
  return false;
}

export const tabKey = [
  isEditing,
  keymap.of([
    { key: 'Tab', run: insertTab },
    { key: 'Escape', run: releaseTab },
  ]),
  EditorView.focusChangeEffect.of((_, hasFocus) => (hasFocus ? null : setEditing.of(false))),
];
