// An embedded Flink in one JVM, which answers scripts one after another.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { folderWith } from '../support/folders.mjs';

export function startFlink() {
  const { JAVA, FLINK_JARS } = process.env;
  assert.ok(JAVA && FLINK_JARS, 'Run this with `npm run test:flink`, which installs Flink.');
  const folder = folderWith();
  // Each job is short, so quick compilation pays. The zone shows that a script sets its own.
  const flags = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Duser.timezone=Asia/Kathmandu'];
  // The JVM's own warnings would go to standard output, among the answers.
  flags.push('-Xlog:disable', '-Xlog:all=warning:stderr');
  const places = [`-Djava.io.tmpdir=${folder}`, '-cp', join(FLINK_JARS, '*')];
  const program = fileURLToPath(new URL('RunScripts.java', import.meta.url));
  const java = spawn(JAVA, [...flags, ...places, program], { stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = createInterface({ input: java.stdout })[Symbol.asyncIterator]();
  return {
    /** `{ columns, rows }` once all changes are applied, with values as Java prints them. */
    async run(sql) {
      writeFileSync(join(folder, 'script.sql'), sql);
      java.stdin.write(`${join(folder, 'script.sql')}\n`);
      const { value } = await answers.next();
      assert.ok(value, 'The JVM has ended.');
      const { error, columns, changes } = JSON.parse(value);
      if (error) throw new Error(`Flink failed with ${error}`);
      return { columns, rows: applied(changes) };
    },
    stop: () => java.kill(),
  };
}

function applied(changes) {
  const rows = [];
  for (const [kind, ...row] of changes) {
    const text = JSON.stringify(row);
    if (kind.startsWith('+')) rows.push(text);
    else if (rows.includes(text)) rows.splice(rows.indexOf(text), 1);
    else throw new Error(`Flink took back a row that it never gave: ${text}`);
  }
  return rows.map(text => JSON.parse(text));
}
