// The line under the header, for what the page itself has to say.
import { button, element, make } from '../dom.js';

export function showError(text: string): void {
  show(text, 'error');
}

export function showNotice(text: string): void {
  show(text, 'notice');
}

export function clearMessage(): void {
  element('message').replaceChildren();
}

function show(text: string, className: string): void {
  element('message').replaceChildren(make('p', { className }, text, button('OK', clearMessage)));
}
