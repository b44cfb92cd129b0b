// A running pipeline: its connection, with its listeners, its timer and the tables last read.
import type { LivePipeline } from '../../generated/engine.js';
import type { Verb } from '../../generated/enums.js';
import { expectString, argumentError } from '../create-error.js';
import { ResultTable } from '../output/table.js';
import type { Table, TimestampForm } from '../types.js';
import { WakeTimer } from './wake-timer.js';
import type { Connection } from './connection.js';
import { Listeners } from './listeners.js';
import { toStats, type RawStats } from './stats.js';
import type { Stats, Step } from './types.js';

/** An unreachable pipeline has its memory freed by the glue, and its timer stopped by this. */
let timerFinalizer: FinalizationRegistry<WeakRef<WakeTimer>> | undefined;

export class RunningPipeline {
  readonly #connection: Connection;
  readonly #timestamps: TimestampForm;
  readonly #listeners = new Listeners<Step>();
  readonly #tables = new Map<number, { version: number; table: Table<unknown> }>();
  /** Made when it is first needed, since a weak reference delays collection. */
  #timer: WakeTimer | undefined;

  constructor(connection: Connection, timestamps: TimestampForm) {
    this.#connection = connection;
    this.#timestamps = timestamps;
  }

  write(input: string, verb: Verb, data: unknown): Step {
    let step;
    try {
      step = this.#connection.write(input, verb, data);
    } finally {
      this.#updateTimer();
    }
    this.#listeners.deliver(step);
    return step;
  }

  change(
    action: (live: LivePipeline) => number,
    input?: string,
    shouldDeliver?: (step: Step) => boolean,
  ): Step {
    let step;
    try {
      step = this.#connection.change(action, input);
    } finally {
      this.#updateTimer();
    }
    if (!shouldDeliver || shouldDeliver(step)) this.#listeners.deliver(step);
    return step;
  }

  /** Advances the wall clock to now. Listeners are called only if something has changed. */
  wake(): void {
    const before = this.#versions();
    this.change(
      live => live.tick(this.#connection.clock.now()),
      undefined,
      step => step.changes.length > 0 || step.warnings.length > 0 || this.#versions() !== before,
    );
  }

  #versions(): number {
    const { schemas } = this.#connection;
    return this.#connection.call(live => schemas.reduce((sum, _, at) => sum + live.version(at), 0));
  }

  #updateTimer(): void {
    const { nextWake } = this.#connection;
    if (!this.#timer) {
      if (nextWake === Infinity) return;
      this.#timer = new WakeTimer(this, this.#connection.clock);
      timerFinalizer ??= new FinalizationRegistry(timer => timer.deref()?.set(Infinity));
      timerFinalizer.register(this, new WeakRef(this.#timer));
    }
    this.#timer.strongTarget = this.#listeners.isEmpty ? undefined : this;
    this.#timer.set(nextWake);
  }

  subscribe(listener: (step: Step) => void): () => void {
    if (typeof listener !== 'function') throw argumentError('The listener', 'a function', listener);
    const stop = this.#connection.call(() => this.#listeners.add(listener));
    this.#updateTimer();
    return () => {
      stop();
      this.#updateTimer();
    };
  }

  read(name: unknown): Table<unknown> {
    const wanted = name === undefined ? name : expectString("The output's name", name);
    return this.#connection.call(live => {
      const output = live.output(wanted);
      const [version, last] = [live.version(output), this.#tables.get(output)];
      if (last?.version === version) return last.table;
      const table = new ResultTable(live.read(output), this.#timestamps);
      this.#tables.set(output, { version, table });
      return table;
    });
  }

  stats(): Stats {
    const raw: RawStats = this.#connection.call(live => live.stats());
    return toStats(raw, this.#timestamps);
  }

  close(): void {
    this.#connection.close();
    this.#tables.clear();
    this.#updateTimer();
  }
}
