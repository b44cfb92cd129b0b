// The `tumblehop` command.
import { readFileSync } from 'node:fs';
import { main } from '../command/main.js';
import { provideWasm } from '../engine.js';

provideWasm(() => new WebAssembly.Module(readFileSync(new URL('tumblehop.wasm', import.meta.url))));

process.exitCode = await main(process.argv.slice(2));
