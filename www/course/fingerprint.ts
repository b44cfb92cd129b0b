// Tells the versions of a teacher's lesson apart. It is part of a name in storage, so it must never change.
import { isChoices, isRows, isScript, type Outline } from './outline.js';

/** Of all that a learner's pick and script answer to. Mending only the prose keeps it. */
export function fingerprintOf({ title, predict, task, unseen, solution }: Outline): string {
  const choices = predict.blocks.find(isChoices)?.raw.trim();
  const code = [predict, task, unseen, solution]
    .flatMap(part => part.blocks)
    .filter(block => isScript(block) || isRows(block))
    .map(block => block.raw.trim());
  return fnv1a([title, choices, ...code].join('\n'));
}

// Not crypto.subtle, which a page lacks when a classroom's server has no https.
function fnv1a(text: string): string {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
