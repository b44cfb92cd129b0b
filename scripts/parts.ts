// Joins bundles that each carry a wasm into one ES module, from which a bundler keeps only the parts
// that an app imports. Each part is a call that is marked as pure, so that needs no `sideEffects`
// field, and the module stays one file that a page can load by itself.
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { writeFileSync } from 'node:fs';
import { fromRoot } from './support/shell.mjs';

/** The parts share the one class that the module exports. */
const sharedError: Plugin = {
  name: 'shared-error',
  setup({ onLoad }) {
    const contents = 'export const TumblehopError = SharedError;';
    onLoad({ filter: /wasm[\\/]js[\\/]error\.ts$/ }, () => ({ contents }));
  },
};

async function exportsOf(options: BuildOptions): Promise<string[]> {
  const { metafile } = await build({ ...options, format: 'esm', write: false, metafile: true });
  return Object.values(metafile.outputs)[0]!.exports;
}

export async function writeInParts(
  file: string,
  common: BuildOptions,
  parts: Record<string, BuildOptions>,
): Promise<Metafile[]> {
  const entryPoints = ['wasm/js/error.ts'];
  const error = await build({ ...common, entryPoints, format: 'esm', write: false });
  const lines = [error.outputFiles[0]!.text, 'var pick = (part, name) => part[name];'];
  const metafiles = [];
  for (const [part, own] of Object.entries(parts)) {
    const options = { ...common, ...own, plugins: [sharedError, ...(own.plugins ?? [])] };
    const { outputFiles, metafile } = await build({
      ...options,
      format: 'iife',
      globalName: 'part',
      write: false,
      metafile: true,
    });
    metafiles.push(metafile);
    lines.push(`function create_${part}(SharedError) {\n${outputFiles[0]!.text}return part;\n}`);
    lines.push(`var ${part} = /* @__PURE__ */ create_${part}(TumblehopError);`);
    for (const name of await exportsOf(options)) {
      lines.push(`export var ${name} = /* @__PURE__ */ pick(${part}, '${name}');`);
    }
  }
  writeFileSync(fromRoot(file), `${lines.join('\n')}\n`);
  return metafiles;
}
