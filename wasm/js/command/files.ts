// The command's files: the script, the data that feeds each input, and what adapters read.
import * as fs from 'node:fs';
import { Socket } from 'node:net';
import { basename, dirname, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { SourceStatus } from '../../generated/enums.js';
import type { Engine } from '../engine.js';
import { createError } from '../create-error.js';
import { joinWords } from '../inspect.js';
import { ByteSource, InMemorySource } from '../input/bytes.js';
import { decodeFile, DecodingError, FALLBACK_ENCODING } from '../input/decoding.js';
import { openStream, StreamSource } from '../input/streams.js';
import { pack } from '../packed-strings.js';
import { UsageError, type Arguments } from './arguments.js';
import { showReport } from './terminal.js';

const STANDARD_INPUT = '-';
const CHUNK_BYTES = 1 << 17;

/** A regular file. It is open only while it is being read, so an adapter may match thousands. */
class FileSource extends ByteSource {
  readonly canRewind = true;
  readonly #path: string;
  #file: { descriptor: number; buffer: Uint8Array } | undefined;

  constructor(
    engine: Engine,
    input: string,
    path: string,
    size: number,
    encoding: string | undefined,
  ) {
    super(engine, input, encoding);
    this.#path = path;
    this.size = size;
  }

  protected next(): Uint8Array | SourceStatus {
    this.#file ??= {
      descriptor: fs.openSync(this.#path, 'r'),
      buffer: new Uint8Array(CHUNK_BYTES),
    };
    const { descriptor, buffer } = this.#file;
    const count = fs.readSync(descriptor, buffer, 0, buffer.length, this.position);
    if (count) return buffer.subarray(0, count);
    this.close();
    return SourceStatus.End;
  }

  override close(): void {
    if (this.#file) fs.closeSync(this.#file.descriptor);
    this.#file = undefined;
  }
}

/** Runs `action` on a path that the user gave, and reports a failure as a usage error. */
function onPath<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new UsageError(
      `${path} can't be read: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`,
    );
  }
}

export const readWhole = (path: string): Uint8Array =>
  onPath(path, () => fs.readFileSync(path === STANDARD_INPUT ? 0 : path));

export interface Script {
  text: string;
  /** Undefined for `-e`. */
  path: string | undefined;
  /** The rest of the command line's paths. */
  data: string[];
}

export function readScript({ execute, paths }: Arguments): Script {
  if (execute !== undefined) return { text: execute, path: undefined, data: paths };
  const [path, ...data] = paths;
  if (path === undefined) throw new UsageError('Name a script file, or give a script after -e.');
  return { text: decodeScript(path), path, data };
}

function decodeScript(path: string): string {
  const hint = 'Save it as UTF-8.';
  try {
    const { text, encoding } = decodeFile(readWhole(path));
    if (encoding === FALLBACK_ENCODING) {
      const message = `The script ${path} is not UTF-8, and was read as Windows-1252.`;
      showReport({
        rejected: [],
        warnings: [{ severity: 'warning', code: 'data', message, hint }],
      });
    }
    return text;
  } catch (error) {
    if (!(error instanceof DecodingError)) throw error;
    throw createError('data', `The script ${path} ${error.message}.`, { hint });
  }
}

/** Each input's path. `inputs` are the names that the script has. */
export function matchFiles(data: string[], inputs: string[]): Map<string, string> {
  const named = (name: string) =>
    inputs.find(input => input === name) ??
    inputs.find(input => input.toLowerCase() === name.toLowerCase());
  const has = inputs.length ? `It reads ${joinWords(inputs, 'and')}.` : 'It reads none.';
  const paths = new Map<string, string>();
  for (const argument of data) {
    const [, name, path = argument] =
      (!fs.existsSync(argument) && /^([^=]+)=(.+)$/s.exec(argument)) || [];
    const stems = [/\.[^.]*$/, /\..*$/].map(extension => basename(path).replace(extension, ''));
    const only = inputs.length === 1 ? inputs[0] : undefined;
    const input = name ? named(name) : (stems.map(named).find(Boolean) ?? only);
    if (name && !input) throw new UsageError(`The script has no input ${name}. ${has}`);
    if (!input) throw new UsageError(`Say which input ${path} feeds, as in NAME=${path}. ${has}`);
    if (paths.has(input))
      throw new UsageError(`Both ${paths.get(input)} and ${path} feed ${input}.`);
    if (path === STANDARD_INPUT && [...paths.values()].includes(path)) {
      throw new UsageError('Standard input can feed only one input.');
    }
    paths.set(input, path);
  }
  return paths;
}

export function sourceAt(
  engine: Engine,
  input: string,
  path: string,
  encoding?: string,
): ByteSource {
  const streamed = (stream: unknown) =>
    new StreamSource(engine, input, openStream(stream)!, encoding);
  if (path === STANDARD_INPUT) return streamed(process.stdin);
  onPath(path, () => fs.accessSync(path, fs.constants.R_OK));
  const entry = fs.statSync(path);
  if (entry.isDirectory()) throw new UsageError(`${path} is a folder.`);
  if (entry.isFile()) return new FileSource(engine, input, path, entry.size, encoding);
  // A file stream holds one of Node's four threads for as long as its pipe is quiet. Only Linux
  // reports a named pipe's end without such a thread.
  if (!entry.isFIFO() || process.platform !== 'linux') return streamed(fs.createReadStream(path));
  const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  return streamed(new Socket({ fd, writable: false }));
}

export function isRegularFile(path: string): boolean {
  return path !== STANDARD_INPUT && onPath(path, () => fs.statSync(path)).isFile();
}

/** A source that never has to be waited for. A pipe is read to its end first. */
export function synchronousSourceAt(
  engine: Engine,
  input: string,
  path: string,
  encoding?: string,
): ByteSource {
  if (isRegularFile(path)) return sourceAt(engine, input, path, encoding);
  return new InMemorySource(engine, input, readWhole(path), encoding);
}

/** `Disk` in `../../src/inputs.rs`. Paths are relative to the script. */
export function diskRelativeTo(engine: Engine, script: string | undefined, encoding?: string) {
  const base = dirname(script ?? '.');
  /** An inaccessible path counts as missing, which the adapter then reports. */
  const ignoringErrors = <T>(action: () => T) => {
    try {
      return action();
    } catch {
      return undefined;
    }
  };
  const fileAt = (...parts: string[]) => {
    const path = resolve(base, ...parts);
    const entry = ignoringErrors(() => fs.statSync(path));
    return entry?.isFile() ? { path, size: entry.size } : undefined;
  };
  return {
    list(dir: string): string {
      const names = ignoringErrors(() => fs.readdirSync(resolve(base, dir))) ?? [];
      return pack(names.filter(name => fileAt(dir, name)));
    },
    open(dir: string, name: string): FileSource | undefined {
      const file = fileAt(dir, name);
      return file && new FileSource(engine, name, file.path, file.size, encoding);
    },
  };
}
