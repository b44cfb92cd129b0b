// A running pipeline: its connection, with its listeners, its timer and the tables last read.
import type { Live } from '../../generated/engine.js';
import { expectText, wrongArgument } from '../faults.js';
import { ResultTable } from '../output/table.js';
import { presentTime } from '../output/values.js';
import type { Table, TimestampForm } from '../types.js';
import { Alarm } from './alarm.js';
import type { Connection, Verb } from './connection.js';
import { Listeners } from './listeners.js';
import type { Stats, Step } from './types.js';

interface RawStats extends Omit<Stats, 'inputs'> {
  inputs: {
    name: string;
    accepted: number;
    rejected: [reason: string, count: number][];
    hasWatermark: boolean;
    watermark: number | undefined;
  }[];
}

/** A pipeline that is dropped has its memory freed by the glue, and its timer stopped by this. */
let dropped: FinalizationRegistry<WeakRef<Alarm>> | undefined;

export class Running {
  readonly #connection: Connection;
  readonly #timestamps: TimestampForm;
  readonly #listeners = new Listeners<Step>();
  readonly #tables = new Map<number, { version: number; table: Table<unknown> }>();
  /** Made when it is first needed, since a weak reference delays collection. */
  #alarm: Alarm | undefined;

  constructor(connection: Connection, timestamps: TimestampForm) {
    this.#connection = connection;
    this.#timestamps = timestamps;
  }

  write(input: string, verb: Verb, data: unknown): Step {
    let step;
    try {
      step = this.#connection.write(input, verb, data);
    } finally {
      this.#setAlarm();
    }
    this.#listeners.deliver(step);
    return step;
  }

  change(action: (live: Live) => number, input?: string, isNews?: (step: Step) => boolean): Step {
    let step;
    try {
      step = this.#connection.change(action, input);
    } finally {
      this.#setAlarm();
    }
    if (!isNews || isNews(step)) this.#listeners.deliver(step);
    return step;
  }

  /** Runs the wall clock up to now. Listeners hear of it only if something has changed. */
  wake(): void {
    const before = this.#versions();
    this.change(
      live => live.tick(this.#connection.clock.now()),
      undefined,
      step => step.changes.length > 0 || step.warnings.length > 0 || this.#versions() !== before,
    );
  }

  #versions(): number {
    const { shapes } = this.#connection;
    return this.#connection.call(live => shapes.reduce((sum, _, at) => sum + live.version(at), 0));
  }

  #setAlarm(): void {
    const { wake } = this.#connection;
    if (!this.#alarm) {
      if (wake === Infinity) return;
      this.#alarm = new Alarm(this, this.#connection.clock);
      dropped ??= new FinalizationRegistry(alarm => alarm.deref()?.set(Infinity));
      dropped.register(this, new WeakRef(this.#alarm));
    }
    this.#alarm.held = this.#listeners.isEmpty ? undefined : this;
    this.#alarm.set(wake);
  }

  subscribe(listener: (step: Step) => void): () => void {
    if (typeof listener !== 'function') throw wrongArgument('The listener', 'a function', listener);
    const stop = this.#connection.call(() => this.#listeners.add(listener));
    this.#setAlarm();
    return () => {
      stop();
      this.#setAlarm();
    };
  }

  read(name: unknown): Table<unknown> {
    const wanted = name === undefined ? name : expectText("The output's name", name);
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
    const inputs = raw.inputs.map(({ rejected, hasWatermark, watermark, ...counts }) => ({
      ...counts,
      rejected: Object.fromEntries(rejected),
      ...(hasWatermark && {
        watermark: watermark === undefined ? null : presentTime(this.#timestamps, watermark),
      }),
    }));
    return { ...raw, inputs };
  }

  close(): void {
    this.#connection.close();
    this.#tables.clear();
    this.#setAlarm();
  }
}
