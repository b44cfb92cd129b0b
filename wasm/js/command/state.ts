// `--state FILE`: keeps a pipeline's snapshot in a file.
import fs from 'node:fs';
import { dirname } from 'node:path';
import { UsageError } from './arguments.js';

const MIN_INTERVAL_MS = 1000;
/** A large state is saved less often, so that saving takes at most a tenth of the time. */
const PAUSE_PER_SAVE = 9;

export class StateFile {
  /** What the file held at the start, if it was there. */
  readonly initial: Uint8Array | undefined;
  readonly #name: string;
  /** With links followed, since a rename would replace one. */
  #path: string;
  #mode = 0o666;
  #nextSave = Date.now() + MIN_INTERVAL_MS;
  #hasChanged = false;

  /** `savesOnTheWay` is false where the input could only be read again from its start. */
  constructor(
    name: string,
    readonly savesOnTheWay: boolean,
  ) {
    this.#name = this.#path = name;
    this.initial = this.#attempt(() => {
      const stats = fs.statSync(name, { throwIfNoEntry: false });
      if (stats && !stats.isFile()) throw new Error('it is not a regular file');
      if (stats) [this.#path, this.#mode] = [fs.realpathSync(name), stats.mode];
      fs.accessSync(dirname(this.#path), fs.constants.W_OK);
      return stats && fs.readFileSync(name);
    });
  }

  /** When it should next be saved, in milliseconds from 1970. */
  get dueAt(): number {
    return this.savesOnTheWay && this.#hasChanged ? this.#nextSave : Infinity;
  }

  markChanged(): void {
    this.#hasChanged = true;
  }

  /** Writes beside the file and then renames, so the file is whole whenever the process dies. */
  save(snapshot: () => Uint8Array): void {
    const [start, bytes, temporary] = [Date.now(), snapshot(), `${this.#path}.tmp`];
    this.#attempt(() => {
      fs.rmSync(temporary, { force: true });
      const file = fs.openSync(temporary, 'wx', this.#mode);
      try {
        fs.writeFileSync(file, bytes);
        fs.fsyncSync(file);
      } finally {
        fs.closeSync(file);
      }
      fs.renameSync(temporary, this.#path);
    });
    const now = Date.now();
    this.#nextSave = now + Math.max(MIN_INTERVAL_MS, PAUSE_PER_SAVE * (now - start));
    this.#hasChanged = false;
  }

  #attempt<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw new UsageError(
        `The state can't be kept in ${this.#name}: ${(error as Error).message}.`,
      );
    }
  }
}
