// Lets Tab type a tab in tab-separated rows, without trapping someone who moves by keyboard.
//
// Tab types only once the user has clicked or typed in the editor, so tabbing through the page
// passes it by. Escape gives the key back, and Shift+Tab always leaves.
import { type EditorState, StateEffect, StateField } from '@codemirror/state';
import { EditorView, keymap, showPanel } from '@codemirror/view';
import { make } from '../dom.js';

const HINT = 'Tab types a tab. To leave, press Escape and then Tab.';
const SAMPLE_LENGTH = 1000;

const setEditing = StateEffect.define<boolean>();

const isEditing = StateField.define<boolean>({
  create: () => false,
  update: (old, transaction) =>
    transaction.effects.find(effect => effect.is(setEditing))?.value ??
    (old || ['input', 'delete', 'select'].some(kind => transaction.isUserEvent(kind))),
});

/** It does not wait for the focus, so that nothing moves under the pointer during a click. */
const hint = showPanel.compute(['doc'], state => (isTabSeparated(state) ? hintPanel : null));

function hintPanel() {
  return { dom: make('p', { className: 'tab-hint' }, HINT) };
}

function isTabSeparated({ doc, readOnly }: EditorState): boolean {
  if (readOnly) return false;
  // A first word with no separator after it yet may be the start of such rows.
  if (doc.lines === 1 && /^[\p{L}\d_ ]+$/u.test(doc.line(1).text)) return true;
  // Tabs that only indent, as in JSON or XML, separate nothing.
  return /\S.*\t/.test(doc.sliceString(0, SAMPLE_LENGTH));
}

function insertTab(view: EditorView): boolean {
  if (!view.state.field(isEditing) || !isTabSeparated(view.state)) return false;
  view.dispatch(view.state.replaceSelection('\t'), { userEvent: 'input', scrollIntoView: true });
  return true;
}

function releaseTab(view: EditorView): boolean {
  view.dispatch({ effects: setEditing.of(false) });
  return false;
}

export const tabKey = [
  isEditing,
  hint,
  keymap.of([
    { key: 'Tab', run: insertTab },
    { key: 'Escape', run: releaseTab },
  ]),
  EditorView.focusChangeEffect.of((_, hasFocus) => (hasFocus ? null : setEditing.of(false))),
];
