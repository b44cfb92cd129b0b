// The Display menu: light or dark, and large type for a projector.
import { element, make } from './dom.js';

const KEY = 'tumblehop-1-display';

/** The first choice is the default. */
function choices(title: string, name: string, labels: Record<string, string>): HTMLElement {
  const radios = Object.entries(labels).map(([value, label], at) =>
    make('label', {}, make('input', { type: 'radio', name, value, checked: at === 0 }), label),
  );
  return make('fieldset', {}, make('legend', {}, title), ...radios);
}

export function setUpDisplay(): void {
  const form = element<HTMLFormElement>('display');
  form.append(
    choices('Colours', 'theme', { system: 'As the system', light: 'Light', dark: 'Dark' }),
    choices('Size', 'size', { normal: 'Normal', large: 'Projector' }),
  );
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
