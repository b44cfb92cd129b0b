// Compares documents by their texts, and by how those are read.
import type { PlaygroundDocument } from './document.js';

const INPUT_FIELDS = ['name', 'text', 'format', 'delimiter', 'header'] as const;

export function isSameDocument(a: PlaygroundDocument, b: PlaygroundDocument): boolean {
  return (
    a.script === b.script &&
    a.compare === b.compare &&
    a.inputs.length === b.inputs.length &&
    a.inputs.every((input, at) =>
      INPUT_FIELDS.every(field => input[field] === b.inputs[at]?.[field]),
    )
  );
}
