// The scripts that are compared with Flink, by name: all those in `scripts`.
// They read the tables t, u and w of `rows.mjs`.
//
// Unless a script says otherwise, its tables have a lateness and some of their rows are late.
//   punctual     no row is late
//   unbounded    no lateness is declared
//   parallel     run by three workers
//   carried      the rows are in the exported script, not in files
//   start        when the rows begin
//   change       alters each row
//   ending       what follows a table's last column, in place of the lateness
import { readdirSync } from 'node:fs';

const folder = new URL('scripts/', import.meta.url);
const files = readdirSync(folder).sort();
const modules = await Promise.all(files.map(file => import(new URL(file, folder))));

export const SCRIPTS = Object.assign({}, ...modules.map(module => module.SCRIPTS));
