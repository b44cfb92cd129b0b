// The line under the header, for what the page itself has to say.
import { button, element, make } from '../dom.js';

/** Shows a message until it is dismissed. */
export function showMessage(text: string): void {
  const message = element('message');
  const dismiss = button('OK', () => message.replaceChildren());
  message.replaceChildren(make('p', {}, text, dismiss));
}
