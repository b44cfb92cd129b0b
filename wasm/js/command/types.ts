// `--to types`: prints the script's inputs and outputs as a TypeScript `ScriptTypes`.
import { toWasmInput } from '../input/data.js';
import type { RawColumn } from '../output/values.js';
import { pack } from '../packed-strings.js';
import type { Job } from '../replay.js';
import { print } from './terminal.js';
import { inputType, outputType, propertyName, stringLiteral } from './type-names.js';

/** What `describeScript` in `../../src/query.rs` returns. */
type Description = [
  inputs: [name: string, columns: RawColumn[]][],
  outputs: [name: string, RawColumn[], isKeyed: boolean, isReported: boolean, isLast: boolean][],
];

const HEADER = `// Written by \`tumblehop --to types\`. Use it as in open<Script>(script).
// With the option timestamps or decimals, say what results hold, as in Script<string, string>.
import type { ScriptTypes } from 'tumblehop';
`;

function members(lines: string[], indent: string): string {
  return lines.length
    ? `{\n${lines.map(line => `${indent}  ${line};\n`).join('')}${indent}}`
    : '{}';
}

/** An undeclared input without a sample has no types yet, and takes any row. */
function relation(name: string, columns: RawColumn[], isInput: boolean): string {
  const lines = columns.map(({ name, typeName }) =>
    isInput
      ? `${propertyName(name)}?: ${inputType(typeName)} | undefined`
      : `${propertyName(name)}: ${outputType(typeName)}`,
  );
  const isOpen = columns.every(({ typeName }) => isInput && typeName === 'NULL');
  const anyRow = isInput ? 'object' : 'Record<string, unknown>';
  const row = isOpen ? anyRow : members(lines, '    ');
  return `${propertyName(name)}: ${row}`;
}

export async function printTypes({ engine, script, inputs, settings }: Job): Promise<void> {
  const isGiven = (name: string) => inputs.some(([input]) => input === name);
  const empty = engine
    .call(wasm => wasm.inputNames(script, false))
    .filter(name => !isGiven(name))
    .map(name => [name, toWasmInput(engine, name, [], settings)] as const);
  const all = [...inputs, ...empty];
  const [names, sources] = [pack(all.map(([name]) => name)), all.map(([, source]) => source)];
  const [ins, outs] = engine.call(wasm =>
    wasm.describeScript(script, names, sources, settings),
  ) as Description;

  const union = (list: string, outputs: typeof outs) =>
    outputs.length ? [`${list}: ${outputs.map(([name]) => stringLiteral(name)).join(' | ')}`] : [];
  const inputLines = ins.map(([name, columns]) => relation(name, columns, true));
  const outputLines = outs.map(([name, columns]) => relation(name, columns, false));
  const parts = [
    `inputs: ${members(inputLines, '  ')}`,
    `outputs: ${members(outputLines, '  ')}`,
    ...union(
      'lastOutput',
      outs.filter(([, , , , isLast]) => isLast),
    ),
    ...union(
      'keyedOutputs',
      outs.filter(([, , isKeyed]) => isKeyed),
    ),
    ...union(
      'unreportedOutputs',
      outs.filter(([, , , isReported]) => !isReported),
    ),
  ];
  // A parameter that is not used would fail `noUnusedParameters`, unless it starts with `_`.
  const body = members(parts, '');
  const parameter = (name: string) =>
    outputLines.some(line => new RegExp(`[ (]${name} \\|`).test(line)) ? name : `_${name}`;
  const parameters = `${parameter('Timestamp')} = Date, ${parameter('Decimal')} = number`;
  await print(`${HEADER}\nexport interface Script<${parameters}> extends ScriptTypes ${body}\n`);
}
