// Installs Apache Flink, and Java if it is missing, and runs the comparison with it.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installPackages } from './support/npm.mjs';
import { Failure, outputOf, run, say } from './support/shell.mjs';
import { cacheFolder, createWithConda } from './toolchain.js';

const FLINK = '2.3.0';
/** The versions that this Flink runs on. */
const JAVAS = ['17', '21'];

const isWindows = process.platform === 'win32';

/** `program` is a path within the environment that `packages` make. */
function fromConda(name: string, program: string, packages: string[], need: string): string {
  const folder = join(cacheFolder, name);
  if (!outputOf(join(folder, program), ['--version'])) {
    createWithConda(folder, packages, `This test needs ${need}. Install that or micromamba.`);
  }
  return join(folder, program);
}

/** A JDK, since the program that drives Flink is run from its source. */
export function setUpJava(): string {
  const isUsable = (program: string) =>
    JAVAS.includes(outputOf(program, ['--version'])?.match(/\d+/)?.[0] ?? '');
  if (isUsable('java') && isUsable('javac')) return 'java';
  const program = isWindows ? 'Library/bin/java' : 'bin/java';
  return fromConda('java', program, [`openjdk=${JAVAS[0]}`], `JDK ${JAVAS.join(' or ')}`);
}

export function setUpPython(): string {
  const found = ['python3', 'python'].find(python => outputOf(python, ['-m', 'pip', '--version']));
  const program = isWindows ? 'python' : 'bin/python';
  return found ?? fromConda('python', program, ['python=3.11', 'pip'], 'Python with pip');
}

/** The Flink project publishes its jars on PyPI. Nothing of Python is used after that. */
function setUpFlink(): string {
  const folder = join(cacheFolder, `flink-${FLINK}`);
  if (!existsSync(folder)) {
    say(`Installing Apache Flink ${FLINK} into ${folder}`);
    // An interrupted install must not pass for a whole one.
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    const flags = ['--quiet', '--no-deps', '--disable-pip-version-check', '--target', partial];
    run(setUpPython(), ['-m', 'pip', 'install', ...flags, `apache-flink-libraries==${FLINK}`]);
    renameSync(partial, folder);
  }
  const jars = join(folder, 'pyflink', 'lib');
  if (!existsSync(jars)) throw new Failure(`${folder} holds no Flink. Delete it and try again.`);
  return jars;
}

/** `only` is a regular expression for the names of the scripts to compare. */
export function testOnFlink(only = ''): void {
  installPackages('tests');
  const env = { ...process.env, JAVA: setUpJava(), FLINK_JARS: setUpFlink(), FLINK_ONLY: only };
  say(`Comparing with Apache Flink ${FLINK}`);
  const test = ['--test', '--test-reporter=spec', 'tests/flink/compare.flink.mjs'];
  run(process.execPath, test, { stdio: 'inherit', env });
}
