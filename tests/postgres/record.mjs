// Asks PostgreSQL for the answers. Add an expression to `answers.txt`, and run this with `psql`
// on the path and the PG… variables set to a UTF-8 database.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { answers, asQuery, FILE } from './answers.mjs';

function ask(expression) {
  const options = { encoding: 'utf8', env: { ...process.env, PGTZ: 'UTC' } };
  const psql = spawnSync(
    'psql',
    ['-XAt', '-v', 'VERBOSITY=sqlstate', '-c', asQuery(expression)],
    options,
  );
  if (psql.status === 0) return psql.stdout.trim() || 'NULL';
  // Class 22 is for values that cannot be computed, and 54 for those past a limit.
  if (/^ERROR: +(22|54)/.test(psql.stderr)) return 'fault';
  throw new Error(`${expression}: ${psql.error ?? psql.stderr}`);
}

writeFileSync(
  FILE,
  answers.map(([expression]) => `${expression} => ${ask(expression)}\n`).join(''),
);
