// Modules that the build makes up: see build/bundle.ts.

declare module 'build:worker' {
  /** The worker's whole script. */
  const source: string;
  export default source;
}

declare module 'build:examples' {
  const groups: import('./document.js').ExampleGroup[];
  export default groups;
}
