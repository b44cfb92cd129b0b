// The user's work, as it is handed to a playground, kept and shared.

export interface PlaygroundDocument {
  script: string;
  /** A second script, to compare over the same rows. */
  compare?: string | undefined;
  /** A name with a dot, such as `Trades.xml`, is a file for adapters. */
  inputs: { name: string; text: string }[];
}

/** What is on screen of a document. A field that is left out has its default. */
export interface ViewState {
  /** Where playback is: 0 is before the first row. By default, the end. */
  step?: number | undefined;
  /** Whether the clock runs on after the last row, which adds steps. */
  runClockOn?: boolean | undefined;
  view?: 'timeline' | 'arrival' | undefined;
  tab?: 'result' | 'changes' | 'rejected' | 'chart' | 'plan' | undefined;
  /** An output's name, after `B: ` if it is the compared script's. By default, the script's last. */
  output?: string | undefined;
}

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

export interface StillOptions {
  /** Of the picture, in pixels. */
  width: number;
  /** By default, the end. */
  step?: number | undefined;
  /** By default, the script's last. */
  output?: string | undefined;
}

/** A run as plain values. With an error, it has nothing but the problems. */
export interface Still {
  problems: {
    severity: 'error' | 'warning' | 'note';
    code: string;
    message: string;
    hint: string | null;
    /** The text that `line` counts in. An input is given by its position. */
    text: { Script: 'A' | 'B' } | { Input: number };
    line: number | null;
  }[];
  /** Markup for a page that has picture.css; null if the script has no window. */
  svg: string | null;
  sentences: string[];
  /** The number of the last step. */
  steps: number;
  columns: string[];
  /** As CAST to VARCHAR gives them. */
  rows: (string | null)[][];
  rejected: { input: string; index: number; reason: string }[];
}
