// Type-checks and runs the snippets of the docs. A line `expression; // value` is an assertion.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderWith, root } from './folders.mjs';

const ts = createRequire(join(root, 'package.json'))('typescript');

const jsx = ts.JsxEmit.ReactJSX;
const ASSERTION = /^(?!(?:const|let|import)\b)([a-zA-Z[(].*); \/\/ (.+)$/gm;

/** The code of a Markdown page's `ts` and `tsx` blocks. */
export const snippetsIn = markdown =>
  [...markdown.matchAll(/^```tsx?\n(.*?)^```/gms)].map(([, code]) => code);

/** The blocks that have a file name after their language, by that name. */
export const namedSnippetsIn = markdown =>
  Object.fromEntries(
    [...markdown.matchAll(/^```tsx? (\S+)\n(.*?)^```/gms)].map(match => match.slice(1)),
  );

/** A folder with the tests' packages, among which `tumblehop` is the checkout's build. */
function projectOf(files) {
  const folder = folderWith({ 'package.json': '{ "type": "module" }', ...files });
  symlinkSync(join(root, 'tests/node_modules'), join(folder, 'node_modules'), 'junction');
  return folder;
}

/** `sources` are by file name. They see a browser's types, and not Node's. */
export function checkTypes(sources) {
  const lib = ['lib.es2022.d.ts', 'lib.dom.d.ts'];
  const folder = projectOf(sources);
  const options = { strict: true, noEmit: true, module: ts.ModuleKind.NodeNext, types: [], lib };
  const files = Object.keys(sources).map(name => join(folder, name));
  const program = ts.createProgram(files, { ...options, jsx, skipDefaultLibCheck: true });
  const host = {
    getCanonicalFileName: String,
    getCurrentDirectory: () => folder,
    getNewLine: () => '\n',
  };
  assert.equal(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host), '');
}

/** Whether a snippet has an assertion. Without one, running it shows only that nothing throws. */
export const statesOutcome = code => code.search(ASSERTION) >= 0;

export async function runSnippet(code) {
  const checked = code.replace(ASSERTION, 'snippetAssert.deepEqual($1, $2);');
  const source = `import snippetAssert from 'node:assert/strict';
    const console = { log() {} };\n${checked}`;
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ES2022, jsx };
  const { outputText } = ts.transpileModule(source, { compilerOptions });
  await import(pathToFileURL(join(projectOf({ 'snippet.mjs': outputText }), 'snippet.mjs')));
}
