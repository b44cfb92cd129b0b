// Goes between an editor's changes and whole texts, quickly enough for megabytes.
import type { ChangeSet } from '@codemirror/state';

export function changed(old: string, changes: ChangeSet): string {
  let [text, end] = ['', 0];
  changes.iterChanges((from, to, _from, _to, inserted) => {
    text += old.slice(end, from) + inserted.toString();
    end = to;
  });
  return text + old.slice(end);
}

/** The one change that turns `old` into `text`, so that the cursor and the scrolling stay put. */
export function difference(old: string, text: string) {
  const most = Math.min(old.length, text.length);
  const from = agreed(most, (start, end) => old.slice(start, end) === text.slice(start, end));
  const tail = (whole: string, start: number, end: number) =>
    whole.slice(whole.length - end, whole.length - start);
  const kept = agreed(
    most - from,
    (start, end) => tail(old, start, end) === tail(text, start, end),
  );
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

/** For how many characters, up to `most`, two texts agree. Whole stretches compare much faster. */
function agreed(most: number, agree: (start: number, end: number) => boolean): number {
  let length = 0;
  for (const step of [4096, 64, 1]) {
    while (length + step <= most && agree(length, length + step)) length += step;
  }
  return length;
}
