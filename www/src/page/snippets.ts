// The HTML that Share offers for embedding. It must also survive being pasted into Markdown.
import { viewAttributes } from '../../embed/attributes.js';
import type { Input } from '../model-types.js';
import type { Shared } from '../share.js';

/** What a frame has until the script fits it to its content, and where scripts are not allowed. */
const FRAME_HEIGHT = 720;

export function frameSnippet(frameUrl: string, scriptUrl: string): string {
  return [
    `<iframe src="${attributeValue(frameUrl)}" title="tumblehop" width="100%" height="${FRAME_HEIGHT}" style="border: 0" data-tumblehop-fit></iframe>`,
    scriptTag(scriptUrl),
  ].join('\n');
}

export function elementSnippet(shared: Shared, scriptUrl: string): string {
  const { script, compare, inputs } = shared.document;
  const attributes = viewAttributes(shared).map(([name, value]) =>
    value === '' ? ` ${name}` : ` ${name}="${attributeValue(value)}"`,
  );
  return [
    scriptTag(scriptUrl),
    // Every Markdown leaves a div's content alone. Not all do so for a tag that they do not know.
    '<div>',
    `<tumblehop-playground${attributes.join('')}>`,
    pre('data-script', script),
    ...(compare === undefined ? [] : [pre('data-compare', compare)]),
    ...inputs.map(input => pre(inputAttributes(input), input.text)),
    '</tumblehop-playground>',
    '</div>',
  ].join('\n');
}

function inputAttributes({ name, format, delimiter, header }: Input): string {
  return Object.entries({ input: name, format, delimiter, header })
    .filter(([, value]) => value !== undefined)
    .map(([field, value]) => `data-${field}="${attributeValue(`${value}`)}"`)
    .join(' ');
}

function scriptTag(url: string): string {
  return `<script src="${attributeValue(url)}" defer></script>`;
}

/**
 * Besides markup, it escapes what Markdown and its templates would change: the line break before a
 * blank line, which would end the block; tabs, which may become spaces; and `{{`, `{%` and `{#`.
 */
function pre(attribute: string, text: string): string {
  // The element drops a line break at each end.
  const content = `\n${text}\n`.replace(/[&<\t]|\n(?=[^\S\n]*\n)|\{(?=[{%#])/g, reference);
  return `<pre ${attribute}>${content}</pre>`;
}

function attributeValue(text: string): string {
  return text.replace(/[&<"\n\t{]/g, reference);
}

function reference(character: string): string {
  return { '&': '&amp;', '<': '&lt;' }[character] ?? `&#${character.charCodeAt(0)};`;
}
