// The Display menu: light or dark, and large type for a projector.
import { element } from './elements.js';

const KEY = 'tumblehop-1-display';

export function setUpDisplay(): void {
  const form = element<HTMLFormElement>('display');
  const apply = () => {
    const chosen = Object.fromEntries(new FormData(form));
    Object.assign(document.documentElement.dataset, chosen);
    return chosen;
  };
  // Where storage is refused, the choice holds until the page is left.
  const ifAllowed = (use: () => void) => {
    try {
      use();
    } catch (error) {
      console.warn(error);
    }
  };
  ifAllowed(() => {
    const saved = JSON.parse(localStorage.getItem(KEY) ?? '{}') as Record<string, string>;
    for (const input of form.querySelectorAll('input'))
      input.checked ||= saved[input.name] === input.value;
  });
  apply();
  form.onchange = () => {
    const chosen = JSON.stringify(apply());
    ifAllowed(() => localStorage.setItem(KEY, chosen));
  };
}
