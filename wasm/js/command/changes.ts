// `--changes`: prints what each row changes, as it arrives.
import type { Live } from '../../generated/engine.js';
import { Source, waitForAny } from '../input/source.js';
import { StreamSource } from '../input/streams.js';
import { Alarm } from '../live/alarm.js';
import { Connection } from '../live/connection.js';
import type { Change, Step } from '../live/types.js';
import { WallClock } from '../live/wall-clock.js';
import { toJSONRow } from '../output/table.js';
import { Advance, type Job } from '../replay.js';
import { pack } from '../texts.js';
import type { Format } from './call.js';
import { print, showReport, visible } from './terminal.js';

const BUFFERED_UNITS = 1 << 16;
const SIGNS = { insert: '+', delete: '-', update: '~' };

function asJSON(change: Change): string {
  toJSONRow(change.row);
  if (change.op === 'update') toJSONRow(change.before);
  return JSON.stringify(change);
}

function asWords({ op, output, row }: Change): string {
  const values = Object.entries(row).map(([name, value]) => `${name}=${value ?? 'NULL'}`);
  return visible(`${SIGNS[op]} ${output}  ${values.join('  ')}`);
}

/** Gathers the text of steps, so that a burst of rows is one write. */
class ChangeLog {
  text = '';
  #isFirst = true;

  constructor(
    readonly connection: Connection,
    readonly format: Format,
    readonly raw: boolean,
    readonly output: string | undefined,
  ) {}

  add(step: Step): void {
    showReport(step);
    if (!step.changes.length) return;
    if (this.format === 'csv') return this.#addCSV();
    const only = this.output === undefined ? undefined : this.chosen();
    for (const change of step.changes) {
      if (only !== undefined && change.output !== this.connection.shapes[only]?.name) continue;
      if (this.format === 'json') this.text += `${this.#isFirst ? '[' : ','}\n  ${asJSON(change)}`;
      else this.text += `${this.format === 'jsonl' ? asJSON(change) : asWords(change)}\n`;
      this.#isFirst = false;
    }
  }

  chosen(): number {
    return this.connection.call(live => live.output(this.output));
  }

  #addCSV(): void {
    const output = this.chosen();
    this.text += this.connection.call(live => live.changesAsCsv(output, this.#isFirst, this.raw));
    this.#isFirst = false;
  }

  finish(): void {
    if (this.format === 'json') this.text += `${this.#isFirst ? '[' : ''}\n]\n`;
    if (this.format === 'csv' && this.#isFirst) this.#addCSV();
  }

  flush(): Promise<void> {
    const { text } = this;
    this.text = '';
    return print(text);
  }
}

export async function followChanges(job: Job, format: Format, raw: boolean): Promise<void> {
  const { engine, script, inputs, settings } = job;
  const [names, feeds] = [pack(inputs.map(([name]) => name)), inputs.map(([, feed]) => feed)];
  const [sources, clock] = [feeds.filter(feed => feed instanceof Source), new WallClock()];
  for (const source of sources) if (source instanceof StreamSource) source.follow();
  const live = engine.call(wasm => wasm.Live.follow(script, names, feeds, settings, clock.now()));
  const connection = new Connection(engine, live, settings, clock);
  const log = new ChangeLog(connection, format, raw, settings.output);
  const change = (action: (live: Live) => number) => log.add(connection.change(action));
  const sleeper = { wake: () => {} };
  const alarm = new Alarm(sleeper, clock);
  try {
    for (let hasStarted = false; ;) {
      if (hasStarted && settings.clock === 'wall') change(live => live.tick(clock.now()));
      const state = connection.call(live => live.advance());
      if (!hasStarted && (hasStarted = live.hasStarted())) log.chosen();
      if (hasStarted) change(live => live.commit());
      if (state === Advance.Done) break;
      if (state !== Advance.Working || log.text.length > BUFFERED_UNITS) await log.flush();
      if (state === Advance.Working) continue;
      alarm.set(connection.wake);
      await new Promise<void>(resolve => {
        sleeper.wake = resolve;
        void waitForAny(sources).then(resolve);
      });
    }
    change(live => live.end(clock.now()));
    log.finish();
  } finally {
    alarm.set(Infinity);
    await log.flush();
  }
}
