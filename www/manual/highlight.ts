// Colours code at build time.
import highlighter from 'highlight.js/lib/common';
import { escaped } from '../src/html.js';

export function highlighted(code: string, language: string): string {
  return highlighter.getLanguage(language)
    ? highlighter.highlight(code, { language }).value
    : escaped(code);
}
