// An example as HTML: a still of its run, inside the element that brings it to life.
import { createHash } from 'node:crypto';
import type { Still } from '../src/document.js';
import { escaped, resultTable, stillPicture } from '../src/html.js';
import { toFragment } from '../src/share.js';
import type { Example } from './examples.js';
import { highlighted } from './highlight.js';
import { still } from './run.js';

/** The widths of the text column, in pixels. A picture is laid out for each, as scaling would shrink its text. */
const [WIDE, NARROW] = [760, 360];

export interface Figure {
  html: string;
  /** Empty if the script has no window. */
  picture: string;
}

export async function figureOf({ script, inputs, files, output }: Example): Promise<Figure> {
  const rows = Object.entries({ ...inputs, ...files }).map(([name, text]) => ({ name, text }));
  const document = { script, inputs: rows };
  const run = still(document, { width: WIDE, output });
  const picture =
    stillPicture(run, 'wide') + stillPicture(still(document, { width: NARROW }), 'narrow');
  const panes = [
    'script',
    rows.length > 0 && 'rows',
    picture && 'picture playback sentence',
    'result',
  ];
  const parts = [
    picture,
    `<pre data-script tabindex="0">${highlighted(script, 'sql')}</pre>`,
    ...rows.map(
      ({ name, text }) =>
        `<p class="caption">${escaped(name)}</p><pre data-input="${escaped(name)}" tabindex="0">\n${escaped(text)}</pre>`,
    ),
    run.columns.length > 0 ? `<p class="caption">Result</p>${resultTable(run)}` : '',
    ...remarks(run).map(remark => `<p class="remark">${remark}</p>`),
    `<p class="remark"><a href="../index.html#${await toFragment({ document, output })}">Open in the playground</a></p>`,
  ];
  // By content, so that a reader's edits never come back in an example that has been rewritten.
  const id = createHash('sha256').update(JSON.stringify(document)).digest('hex').slice(0, 12);
  const attributes = [
    `panes="${panes.filter(Boolean).join(' ')}"`,
    ...(output ? [`output="${escaped(output)}"`] : []),
    `data-example="${id}"`,
  ].join(' ');
  return {
    picture,
    html: `<tumblehop-playground ${attributes}>${parts.join('')}</tumblehop-playground>\n`,
  };
}

function remarks({ problems, rejected }: Still): string[] {
  const linked = (code: string) => `<a href="diagnostics.html#${code}">${code}</a>`;
  return [
    ...problems.map(
      ({ severity, code, message }) => `${linked(code)} ${severity}: ${escaped(message)}`,
    ),
    ...rejected.map(
      ({ input, index, reason }) =>
        `Row ${index + 1} of ${escaped(input)} is rejected: ${linked(reason)}`,
    ),
  ];
}
