// Type-checks and runs the snippets of the docs. A line `expression; // value` is an assertion.
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderWith, root } from './folders.mjs';

const ts = createRequire(join(root, 'package.json'))('typescript');

const CLAIM = /^([a-zA-Z[(].*); \/\/ (.+)$/gm;

/** The code of a Markdown page's `ts` and `js` blocks. */
export const snippetsIn = markdown =>
  [...markdown.matchAll(/^```[jt]s\n(.*?)^```/gms)].map(([, code]) => code);

/** A folder in which `tumblehop` is the checkout's build. */
function projectOf(files) {
  const folder = folderWith(files);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/tumblehop'), 'junction');
  return folder;
}

/** `sources` are by file name. Only TypeScript's own libraries are there for them. */
export function checkTypes(sources, lib = ['lib.es2022.d.ts', 'lib.dom.d.ts']) {
  const folder = projectOf(sources);
  const options = { strict: true, noEmit: true, module: ts.ModuleKind.NodeNext, types: [], lib };
  const files = Object.keys(sources).map(name => join(folder, name));
  const program = ts.createProgram(files, { ...options, skipDefaultLibCheck: true });
  const host = {
    getCanonicalFileName: String,
    getCurrentDirectory: () => folder,
    getNewLine: () => '\n',
  };
  assert.equal(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host), '');
}

export async function runSnippet(code) {
  const claims = code.replace(CLAIM, (line, expression, value) =>
    /^(const|let|import)\b/.test(line) ? line : `claim.deepEqual(${expression}, ${value});`,
  );
  const source = `import claim from 'node:assert/strict';\nconst console = { log() {} };\n${claims}`;
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ES2022 };
  const { outputText } = ts.transpileModule(source, { compilerOptions });
  await import(pathToFileURL(join(projectOf({ 'snippet.mjs': outputText }), 'snippet.mjs')));
}
