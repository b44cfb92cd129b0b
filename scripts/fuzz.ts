// Runs the fuzzers of tests/fuzz/, two at a time. Corpora, findings and logs are kept in target/fuzz.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { installPackages } from './support/npm.mjs';
import { Failure, fromRoot, outputOf, run, say } from './support/shell.mjs';
import { setUpCargoCommand } from './toolchain.js';

const FOLDER = 'target/fuzz';
const IN_RUST = readdirSync(fromRoot('tests/fuzz/src/bin')).map(file => basename(file, '.rs'));
const IN_TYPESCRIPT = ['lesson', 'share_link'];
/** After this long, one input has hung. */
const PATIENCE_SECONDS = 60;

const typescript = (file: string) => ['--import', 'tsx', `tests/fuzz/js/${file}`];

function build(): void {
  setUpCargoCommand('cargo-fuzz');
  say('Building the targets');
  // Only nightly Rust has sanitizers, and code without `unsafe` has no need of them.
  // Tracing comparisons would halve the speed, and the mutator knows the words already.
  const flags = ['--release', '--sanitizer=none', '--no-trace-compares', '--codegen-units=16'];
  run('cargo', [
    'fuzz',
    'build',
    '--fuzz-dir=tests/fuzz',
    ...flags,
    '--target-dir',
    join(FOLDER, 'build'),
  ]);
}

function commandFor(target: string, seconds: number, findings: string, inputs: string[]): string[] {
  if (IN_TYPESCRIPT.includes(target)) {
    return [
      process.execPath,
      ...typescript('fuzzer.ts'),
      target,
      `${seconds}`,
      findings,
      ...inputs,
    ];
  }
  const host = outputOf('rustc', ['--print', 'host-tuple']) ?? '';
  return [
    join(FOLDER, 'build', host, 'release', target),
    ...[`-max_total_time=${seconds}`, `-timeout=${PATIENCE_SECONDS}`, '-max_len=4096'],
    ...['-print_final_stats=1', `-artifact_prefix=${findings}/`, ...inputs],
  ];
}

/** Whether the target ran and found nothing. */
async function search(target: string, seconds: number): Promise<boolean> {
  const place = (kind: string) => fromRoot(FOLDER, kind, target);
  const [findings, corpus, log] = [place('findings'), place('corpus'), place('logs')];
  rmSync(findings, { recursive: true, force: true });
  for (const folder of [findings, corpus, dirname(log)]) mkdirSync(folder, { recursive: true });
  const found = () => readdirSync(findings).length;

  const [output, end] = [openSync(log, 'w'), Date.now() + seconds * 1000];
  // A finding ends libFuzzer, so it is started again for as long as it finds new ones.
  for (let left = seconds, before = -1; left > 0 && found() > before;) {
    before = found();
    const [program, ...args] = commandFor(target, left, findings, [corpus, place('seeds')]);
    const timeout = (left + 5 * PATIENCE_SECONDS) * 1000;
    const child = spawn(program!, args, { cwd: fromRoot(), stdio: [0, output, output], timeout });
    await once(child, 'exit');
    left = Math.round((end - Date.now()) / 1000);
  }
  closeSync(output);

  const counts = readFileSync(log, 'utf8').match(/(?<=^stat::number_of_executed_units: +)\d+/gm);
  const runs = counts?.reduce((sum, count) => sum + Number(count), 0) ?? 0;
  say(`${target}: ${runs} runs, ${found() ? `${found()} findings in ${findings}` : 'no findings'}`);
  return runs > 0 && !found();
}

export async function fuzz(named: string[], seconds: number): Promise<void> {
  const all = [...IN_RUST, ...IN_TYPESCRIPT];
  if (!named.every(target => all.includes(target)) || !(Number.isInteger(seconds) && seconds > 0)) {
    throw new Failure(`Give --seconds a whole number, and name any of ${all.join(', ')}.`);
  }
  const waiting = named.length ? [...named] : all;
  if (waiting.some(target => IN_RUST.includes(target))) build();
  installPackages('www');
  run(process.execPath, [...typescript('seeds.ts'), join(FOLDER, 'seeds')]);

  say(`Fuzzing ${waiting.join(', ')} for ${seconds} seconds each`);
  const failed: string[] = [];
  const work = async () => {
    for (let target; (target = waiting.shift());) {
      if (!(await search(target, seconds))) failed.push(target);
    }
  };
  await Promise.all([work(), work()]);
  if (failed.length) throw new Failure(`These failed: ${failed.join(', ')}. See ${FOLDER}/logs.`);
}
