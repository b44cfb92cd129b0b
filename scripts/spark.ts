// Installs Apache Spark, and Java if it is missing, and runs the comparison with it.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setUpJava, setUpPython } from './flink.js';
import { run, say } from './support/shell.mjs';
import { cacheFolder } from './toolchain.js';

const SPARK = '4.3.0';

function setUpSpark(python: string): string {
  const folder = join(cacheFolder, `spark-${SPARK}`);
  if (!existsSync(folder)) {
    say(`Installing Apache Spark ${SPARK} into ${folder}`);
    // An interrupted install must not pass for a whole one.
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    const flags = ['--quiet', '--disable-pip-version-check', '--target', partial];
    run(python, ['-m', 'pip', 'install', ...flags, `pyspark==${SPARK}`]);
    renameSync(partial, folder);
  }
  return folder;
}

export function testOnSpark(): void {
  const [java, python] = [setUpJava(), setUpPython()];
  const env: NodeJS.ProcessEnv = { ...process.env, PYTHON: python, PYTHONPATH: setUpSpark(python) };
  if (java !== 'java') env.JAVA_HOME = dirname(dirname(java));
  say(`Comparing with Apache Spark ${SPARK}`);
  const test = ['--test', '--test-reporter=spec', 'tests/spark/compare.spark.mjs'];
  run(process.execPath, test, { stdio: 'inherit', env });
}
