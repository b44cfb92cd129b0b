// The user's work, as it is handed to a playground, kept and shared.
import type { PlaygroundDocument } from './model-types.js';

export type { PlaygroundDocument, Still, StillOptions, ViewState } from './model-types.js';

export interface Example {
  id: string;
  title: string;
  /** The step that makes its point, if that is not the last. */
  step?: number;
  document: PlaygroundDocument;
}

export interface ExampleGroup {
  title: string;
  examples: Example[];
}
