// A running pipeline: its connection, with its listeners and readers, its timer and the tables last read.
import type { LivePipeline } from '../../generated/engine.js';
import type { Verb } from '../../generated/enums.js';
import { expectString, argumentError, createError } from '../create-error.js';
import {
  applyEdits,
  areEqual,
  RowStore,
  selectAll,
  type RawEdits,
  type Selection,
} from '../output/row-store.js';
import { RowDecoder } from '../output/rows.js';
import { ResultTable } from '../output/table.js';
import type { Table } from '../types.js';
import { WakeTimer } from './wake-timer.js';
import type { Connection } from './connection.js';
import { Listeners } from './listeners.js';
import { toStats, type RawStats } from './stats.js';
import { StepReader } from './step-reader.js';
import type { Stats, Step } from './types.js';

/** An unreachable pipeline has its memory freed by the glue, and its timer stopped by this. */
let timerFinalizer: FinalizationRegistry<WeakRef<WakeTimer>> | undefined;

interface LastRead {
  transactions: number;
  version: number;
  selection: Required<Selection>;
  table: Table<unknown>;
}

export class RunningPipeline {
  readonly connection: Connection;
  readonly #listeners = new Listeners<Step>();
  #readers: StepReader[] = [];
  /** The calls of `feed` that wait for a reader, or must stop if the pipeline does. */
  readonly #watchers = new Set<() => void>();
  #hasEnded: boolean;
  readonly #tables = new Map<number, LastRead>();
  /** Made when it is first needed, since a weak reference delays collection. */
  #timer: WakeTimer | undefined;

  constructor(connection: Connection) {
    this.connection = connection;
    this.#hasEnded = connection.call(live => live.hasEnded());
    connection.onClose = () => this.#finishReaders();
  }

  /** `firstIndex` is the position of `data` in a stream. */
  write(input: string, verb: Verb, data: unknown, firstIndex = 0): Step {
    let step;
    try {
      step = this.connection.write(input, verb, data);
    } finally {
      this.#updateTimer();
    }
    if (firstIndex) for (const rejected of step.rejected) rejected.index += firstIndex;
    this.#publish(step);
    return step;
  }

  change(
    action: (live: LivePipeline) => number,
    input?: string,
    shouldDeliver?: (step: Step) => boolean,
  ): Step {
    let step;
    try {
      step = this.connection.change(action, input);
    } finally {
      this.#updateTimer();
    }
    if (!shouldDeliver || shouldDeliver(step)) this.#publish(step);
    return step;
  }

  end(): Step {
    return this.change(live => {
      const response = live.end(this.connection.clock.now());
      this.#hasEnded = live.hasEnded();
      return response;
    });
  }

  /** Readers come first, so that they get the steps of a listener's own calls after this one. */
  #publish(step: Step): void {
    for (const reader of this.#readers) reader.push(step);
    if (this.#hasEnded) this.#finishReaders();
    this.#listeners.deliver(step);
  }

  /** An iterator of the steps from now on. */
  steps(): AsyncIterableIterator<Step> {
    const reader = new StepReader(() => this.#readersChanged());
    this.#readers = [...this.#readers, reader];
    if (this.#hasEnded || this.connection.isClosed) this.#finishReaders();
    this.#updateTimer();
    return reader;
  }

  get hasSlowReader(): boolean {
    return this.#readers.some(reader => reader.isBehind);
  }

  #finishReaders(): void {
    for (const reader of this.#readers) reader.finish(this.connection.failure);
    this.#readersChanged();
  }

  #readersChanged(): void {
    this.#readers = this.#readers.filter(reader => !reader.isFinished);
    this.#updateTimer();
    for (const watcher of this.#watchers) watcher();
  }

  /** Calls `watcher` whenever a reader catches up or the pipeline stops. Returns what undoes that. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  expectWritable(input: string): void {
    if (!this.#hasEnded && !this.connection.isClosed) return;
    const message = `The pipeline ${this.connection.isClosed ? 'is closed' : 'has ended'}.`;
    const hint = 'Await feed before end or close, or abort it with its signal.';
    throw createError('closed', message, { hint, input, cause: this.connection.failure });
  }

  /** Advances the wall clock to now. Listeners are called only if something has changed. */
  wake(): void {
    const before = this.#versions();
    this.change(
      live => live.tick(this.connection.clock.now()),
      undefined,
      step => step.changes.length > 0 || step.warnings.length > 0 || this.#versions() !== before,
    );
  }

  #versions(): number {
    const { schemas } = this.connection;
    return this.connection.call(live => schemas.reduce((sum, _, at) => sum + live.version(at), 0));
  }

  #updateTimer(): void {
    const { nextWake } = this.connection;
    if (!this.#timer) {
      if (nextWake === Infinity) return;
      this.#timer = new WakeTimer(this, this.connection.clock);
      timerFinalizer ??= new FinalizationRegistry(timer => timer.deref()?.set(Infinity));
      timerFinalizer.register(this, new WeakRef(this.#timer));
    }
    const isHeard = !this.#listeners.isEmpty || this.#readers.length > 0;
    this.#timer.strongTarget = isHeard ? this : undefined;
    this.#timer.set(nextWake);
  }

  subscribe(listener: (step: Step) => void): () => void {
    if (typeof listener !== 'function') throw argumentError('The listener', 'a function', listener);
    const stop = this.connection.call(() => this.#listeners.add(listener));
    this.#updateTimer();
    return () => {
      stop();
      this.#updateTimer();
    };
  }

  read(name: unknown): Table<unknown> {
    const wanted = name === undefined ? name : expectString("The output's name", name);
    return this.connection.call(live => {
      const output = live.output(wanted);
      const last = this.#tables.get(output);
      if (last?.transactions === this.connection.transactions) return last.table;
      const { settings, transactions } = this.connection;
      const { timestamps, decimals } = settings;
      const [version, edits]: [number, RawEdits] = [live.version(output), live.readEdits(output)];
      const selection =
        edits.length === 1
          ? selectAll(
              new RowStore(edits[0], new RowDecoder(edits[0].columns, timestamps, decimals)),
            )
          : applyEdits(last!.selection, edits);
      // The version goes by the net changes, which do not show that rows have only moved.
      const isSame = last?.version === version && areEqual(last.selection, selection);
      const table = isSame ? last.table : new ResultTable(selection, timestamps);
      this.#tables.set(output, { transactions, version, selection, table });
      return table;
    });
  }

  stats(): Stats {
    const raw: RawStats = this.connection.call(live => live.stats());
    return toStats(raw, this.connection.settings.timestamps);
  }

  close(): void {
    this.connection.close();
    this.#tables.clear();
    this.#updateTimer();
  }
}
