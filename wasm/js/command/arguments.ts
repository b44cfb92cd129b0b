// Parses the command line.
import { parseArgs } from 'node:util';
import { joinWords } from '../inspect.js';
import { readEncoding } from '../input/text.js';
import { LIMITS } from '../options.js';

export const HELP = `Runs a windowing script over files or standard input.

Usage: tumblehop SCRIPT [[NAME=]FILE]... [options]
       tumblehop -e "SELECT ..." [[NAME=]FILE]... [options]

A file feeds the input named like it, or the script's only input. - is standard input.

Options:
  -e, --execute TEXT     The script itself, in place of a file
  -o, --output NAME      The output to print. By default the last, or all at a terminal
  -f, --format FORMAT    table, csv, json or jsonl. By default table at a terminal, else csv
      --raw              In CSV, put no ' before text that looks like a formula
      --changes          Print each change as its row arrives. Its default format is jsonl
      --clock CLOCK      With --changes: wall (the default for a pipe) or data
  -p, --param NAME=VALUE A value for :NAME. May be repeated
      --encoding LABEL   That of the data, such as windows-1250. By default UTF-8 or UTF-16
      --on-bad-row WHAT  throw (the default), or reject to list the row and go on
      --limit NAME=N     Set windowsPerRow, resultRows, joinPairs or memoryBytes. May be repeated
      --explain          Print the plan, in place of running it. Files then give types
  -h, --help             Print this
  -V, --version          Print the version

To print the script as Apache Flink SQL, in place of running it:
      --to flink         Files then give types. --format is that of Flink's rows, json or csv
      --rows             Carry the files' rows along, for a try-out
      --path FOLDER      Where Flink finds a folder for each input
      --kafka SERVERS    Read from Kafka at these bootstrap servers
      --topic [NAME=]TOPIC  An input's topic. By default its name. May be repeated

Exit status: 0, 1 for an error in the script or the data, 2 for a wrong call.
`;

/** The command line is invalid, whatever the script and the data are. */
export class UsageError extends Error {}

const OPTIONS = {
  execute: { type: 'string', short: 'e' },
  output: { type: 'string', short: 'o' },
  format: { type: 'string', short: 'f' },
  raw: { type: 'boolean' },
  changes: { type: 'boolean' },
  clock: { type: 'string' },
  param: { type: 'string', short: 'p', multiple: true },
  encoding: { type: 'string' },
  'on-bad-row': { type: 'string' },
  limit: { type: 'string', multiple: true },
  explain: { type: 'boolean' },
  to: { type: 'string' },
  rows: { type: 'boolean' },
  path: { type: 'string' },
  kafka: { type: 'string' },
  topic: { type: 'string', multiple: true },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'V' },
} as const;

const NEEDS = { clock: 'changes', rows: 'to', path: 'to', kafka: 'to', topic: 'kafka' };
const EXCLUDES = [
  ['changes', 'to'],
  ['raw', 'to'],
  ['limit', 'to'],
  ['explain', 'to'],
  ['format', 'explain'],
  ['raw', 'explain'],
  ['rows', 'kafka'],
  ['path', 'kafka'],
] as const;

export type Arguments = ReturnType<typeof parseArguments>;
export type Format = NonNullable<Arguments['format']>;

export function parseArguments(args: string[]) {
  const { values, positionals } = parse(args);
  for (const [option, other] of Object.entries(NEEDS)) {
    if (option in values && !(other in values)) {
      throw new UsageError(`--${option} goes only with --${other}.`);
    }
  }
  for (const [option, other] of EXCLUDES) {
    if (option in values && other in values) {
      throw new UsageError(`--${option} does not go with --${other}.`);
    }
  }
  return {
    ...values,
    paths: positionals,
    format: oneOf('--format', values.format, ['table', 'csv', 'json', 'jsonl']),
    to: oneOf('--to', values.to, ['flink']),
    clock: oneOf('--clock', values.clock, ['wall', 'data']),
    encoding: values.encoding === undefined ? undefined : checkEncoding(values.encoding),
    onBadRow: oneOf('--on-bad-row', values['on-bad-row'], ['throw', 'reject']),
    limits: Object.fromEntries((values.limit ?? []).map(readLimit)),
    params: Object.fromEntries((values.param ?? []).map(readParam)),
  };
}

function parse(args: string[]) {
  // A script may start with a comment, which `parseArgs` would take for a forgotten value.
  const at = args.findIndex(argument => argument === '-e' || argument === '--execute');
  if (at >= 0 && /^--.*\s/.test(args[at + 1] ?? '')) {
    args = args.toSpliced(at, 2, `--execute=${args[at + 1]}`);
  }
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new UsageError((error as Error).message.replace(/\. To specify.*/s, '.'));
  }
}

function oneOf<const T extends string>(option: string, value: string | undefined, words: T[]) {
  if (value === undefined || words.includes(value as T)) return value as T | undefined;
  throw new UsageError(`${option} takes ${joinWords(words)}, not ${value}.`);
}

function checkEncoding(label: string): string {
  try {
    return readEncoding('--encoding', label);
  } catch {
    throw new UsageError(
      `--encoding takes a label such as windows-1250 or shift_jis, not ${label}.`,
    );
  }
}

function readLimit(limit: string): [string, number] {
  const [, name, count] = /^(\w+)=([1-9]\d*(?:e\d+)?)$/.exec(limit) ?? [];
  if (!name)
    throw new UsageError(
      `--limit takes a name and a whole number, as in resultRows=50e6, not ${limit}.`,
    );
  return [oneOf('--limit', name, Object.keys(LIMITS))!, Number(count)];
}

/** A value is a number or a boolean only if it is written exactly as one, so 007 stays text. */
function readParam(param: string): [string, unknown] {
  const [, name, text = ''] = /^([^=]+)=(.*)$/s.exec(param) ?? [];
  if (!name) throw new UsageError(`--param takes NAME=VALUE, not ${param}.`);
  if (/^(0|-?[1-9]\d{0,17})$/.test(text)) return [name, BigInt(text)];
  return [name, /^(true|false|-?(0|[1-9]\d*)\.\d+)$/.test(text) ? JSON.parse(text) : text];
}
