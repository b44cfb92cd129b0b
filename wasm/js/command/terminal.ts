// Standard output and standard error: results on one, and everything else on the other.
import { once } from 'node:events';
import type { Report } from '../output/report.js';
import type { Diagnostic, Progress } from '../types.js';

/** Escapes control characters, so that data can't move the cursor or reorder a line. */
export const escapeControls = (text: string) =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, control => {
    const short = JSON.stringify(control).slice(1, -1);
    return short === control ? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}` : short;
  });

export async function print(text: string): Promise<void> {
  if (text && !process.stdout.write(text)) await once(process.stdout, 'drain');
}

export function printError(text: string): void {
  process.stderr.write(`${text.split('\n').map(escapeControls).join('\n')}\n`);
}

function showWarning({ severity, code, message, hint, input, span }: Diagnostic): void {
  const place = span ? `\n  at ${input ?? 'script'}:${span.line}:${span.column}` : '';
  printError(`${severity}[${code}]: ${message}${place}${hint ? `\n  hint: ${hint}` : ''}`);
}

export function showReport({ warnings, rejected }: Report): void {
  warnings.forEach(showWarning);
  for (const { reason, input, index, message } of rejected) {
    printError(`rejected[${reason}]: ${input}, row ${index + 1}: ${message}`);
  }
}

const BAR_WIDTH = 30;
const FIRST_DRAW_MS = 300;
const REDRAW_MS = 100;

/** Drawn only at a terminal, and only if the work takes a noticeable time. */
export class ProgressBar {
  #nextDraw = performance.now() + FIRST_DRAW_MS;
  #isDrawn = false;

  readonly show = ({ bytes, fraction }: Progress): void => {
    if (!process.stderr.isTTY || !bytes || performance.now() < this.#nextDraw) return;
    this.#nextDraw = performance.now() + REDRAW_MS;
    this.#isDrawn = true;
    const bar = (part: number) => '#'.repeat(Math.round(part * BAR_WIDTH)).padEnd(BAR_WIDTH, '.');
    const share =
      fraction === undefined ? '' : `[${bar(fraction)}] ${Math.floor(fraction * 100)}% `;
    process.stderr.write(`\r${share}${(bytes / 1e6).toFixed(1)} MB\x1b[K`);
  };

  erase(): void {
    if (this.#isDrawn) process.stderr.write('\r\x1b[K');
    this.#isDrawn = false;
  }
}
