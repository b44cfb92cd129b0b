// A small fuzzer for the parsers that are in TypeScript, guided by V8's own block coverage.
// Jazzer.js would do this, but its binary does not load on systems older than glibc 2.38.
//
//   fuzzer.ts TARGET SECONDS FINDINGS CORPUS SEEDS
import { createHash, randomInt } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { join } from 'node:path';

export interface Target {
  /** Rejects if something does not hold of this input. */
  check(input: string): Promise<void> | void;
  /** Bits of syntax to try. */
  WORDS: string[];
}

type Arguments = [string, string, string, string, string];

const BATCH = 32;
const LONGEST_INPUT = 16_384;
const SLOWEST_MICROSECONDS = 2e6;

const [name, seconds, findings, kept, seeds] = process.argv.slice(2) as Arguments;
const session = new Session();
session.connect();
await session.post('Profiler.enable');
await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
const { check, WORDS } = (await import(`./${name}.js`)) as Target;

const inputsIn = (folder: string) =>
  readdirSync(folder).map(file => readFileSync(join(folder, file), 'utf8'));
const corpus = [kept, seeds].flatMap(inputsIn);
const hashOf = (input: string) => createHash('sha1').update(input).digest('hex');
const anyOf = <T>(choices: T[]) => choices[randomInt(choices.length)]!;

function pieceOf(text: string): [start: number, end: number] {
  const start = randomInt(text.length + 1);
  return [start, start + randomInt(2 ** randomInt(9))];
}

function mutated(input: string): string {
  const [[start, end], donor] = [pieceOf(input), anyOf(corpus)];
  const inserted = anyOf([
    () => '',
    () => String.fromCharCode(randomInt(128)),
    () => anyOf(WORDS),
    () => anyOf(WORDS) + anyOf(WORDS) + anyOf(WORDS),
    () => donor.slice(...pieceOf(donor)),
    // Long runs find deep recursion, and patterns that backtrack.
    () => anyOf(WORDS).repeat(2 ** randomInt(13)),
  ])();
  const text = input.slice(0, start) + inserted + input.slice(anyOf([start, end]));
  return randomInt(2) ? mutated(text) : text.slice(0, LONGEST_INPUT).toWellFormed();
}

const covered = new Set<string>();

/** The blocks of the site's code that were first reached, or passed by, since the last call. */
async function newBlocks(): Promise<string[]> {
  const { result } = await session.post('Profiler.takePreciseCoverage');
  const blocks = result
    .filter(({ url }) => url.includes('/www/'))
    .flatMap(({ scriptId, functions }) =>
      functions
        .flatMap(({ ranges }) => ranges)
        .map(({ startOffset, count }) => `${scriptId} ${startOffset} ${count > 0}`),
    );
  return blocks.filter(block => !covered.has(block));
}

const faults = new Set<string>();

async function attempt(input: string): Promise<void> {
  // Written first, so that it is left behind if this process hangs or dies.
  const file = join(findings, 'last');
  writeFileSync(file, input);
  try {
    const start = process.cpuUsage();
    await check(input);
    if (process.cpuUsage(start).user > SLOWEST_MICROSECONDS) throw new Error('It was slow.');
  } catch (error) {
    const fault = String(error).split('\n')[0]!;
    if (faults.has(fault)) return;
    faults.add(fault);
    console.error(hashOf(input), error);
    renameSync(file, join(findings, hashOf(input)));
  } finally {
    rmSync(file, { force: true });
  }
}

/** Coverage costs more to read than an input to try, so it is read for many, and again by halves. */
async function explore(inputs: string[]): Promise<void> {
  for (const input of inputs) await attempt(input);
  const blocks = await newBlocks();
  if (!blocks.length) return;
  if (inputs.length > 1) {
    await explore(inputs.splice(inputs.length / 2));
    await explore(inputs);
  } else {
    corpus.push(inputs[0]!);
    writeFileSync(join(kept, hashOf(inputs[0]!)), inputs[0]!);
  }
  blocks.forEach(block => covered.add(block));
}

let runs = 0;
for (const input of corpus) await attempt(input);
(await newBlocks()).forEach(block => covered.add(block));
for (const end = Date.now() + Number(seconds) * 1000; Date.now() < end; runs += BATCH) {
  await explore(Array.from({ length: BATCH }, () => mutated(anyOf(corpus))));
}
// As libFuzzer puts it.
console.error(`stat::number_of_executed_units: ${runs}`);
