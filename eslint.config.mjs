// The rules sit beside the linters' own packages.
export { default } from './scripts/lint/eslint.config.mjs';
