// Keeps the keys that an example uses from its host, where they may be shortcuts, as in a slide deck.

const TEXT_ENTRY = '.cm-editor, textarea, select, input:not([type=range], [type=checkbox]), dialog';
const MOVES = /^(Arrow|Page|Home$|End$)/;

/** Other keys pass, so that a presenter's clicker still works after a click on a button. */
export function containKeys(frame: HTMLElement): void {
  for (const type of ['keydown', 'keypress', 'keyup'] as const) {
    frame.addEventListener(type, event => isUsed(event) && event.stopPropagation());
  }
}

function isUsed(event: KeyboardEvent): boolean {
  const { key, target } = event;
  if (event.defaultPrevented) return true;
  if (!(target instanceof Element)) return false;
  if (target.closest(TEXT_ENTRY)) return true;
  // The rest are keys that the browser acts on by itself.
  if (target.matches('input[type=range], .scroller')) return MOVES.test(key);
  return target.matches('a, button, input, summary') && (key === ' ' || key === 'Enter');
}
