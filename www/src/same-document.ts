// Compares documents by their texts.
import type { PlaygroundDocument } from './document.js';

export function isSameDocument(a: PlaygroundDocument, b: PlaygroundDocument): boolean {
  return (
    a.script === b.script &&
    a.compare === b.compare &&
    a.inputs.length === b.inputs.length &&
    a.inputs.every(
      ({ name, text }, at) => name === b.inputs[at]?.name && text === b.inputs[at].text,
    )
  );
}
