// The page's own elements, and what several parts of it do with them.

export function element<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found as Kind;
}

export function button(text: string, onClick: () => void): HTMLButtonElement {
  return Object.assign(document.createElement('button'), {
    type: 'button',
    textContent: text,
    onclick: onClick,
  });
}

/** Shows a message under the header until it is dismissed. */
export function showMessage(text: string): void {
  const [message, line] = [element('message'), document.createElement('p')];
  line.append(
    text,
    button('OK', () => message.replaceChildren()),
  );
  message.replaceChildren(line);
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
