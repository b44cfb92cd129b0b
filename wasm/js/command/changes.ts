// `--changes`: prints what each row changes, as it arrives.
import type { LivePipeline } from '../../generated/engine.js';
import { ReplayStatus } from '../../generated/enums.js';
import { Source, waitForAny } from '../input/source.js';
import { StreamSource } from '../input/streams.js';
import { WakeTimer } from '../live/wake-timer.js';
import { Connection } from '../live/connection.js';
import type { Change, Step } from '../live/types.js';
import { WallClock } from '../live/wall-clock.js';
import { toJSONRow } from '../output/table.js';
import type { Job } from '../replay.js';
import { pack } from '../packed-strings.js';
import type { Format } from './arguments.js';
import { print, showReport, escapeControls } from './terminal.js';

const BUFFERED_UNITS = 1 << 16;
const SIGNS = { insert: '+', delete: '-', update: '~' };

function asJSON(change: Change): string {
  toJSONRow(change.row);
  if (change.op === 'update') toJSONRow(change.before);
  return JSON.stringify(change);
}

function asWords({ op, output, row }: Change): string {
  const values = Object.entries(row).map(([name, value]) => `${name}=${value ?? 'NULL'}`);
  return escapeControls(`${SIGNS[op]} ${output}  ${values.join('  ')}`);
}

/** Buffers the text of steps, so that a burst of rows is one write. */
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
    const only = this.output === undefined ? undefined : this.selectedOutput();
    for (const change of step.changes) {
      if (only !== undefined && change.output !== this.connection.schemas[only]?.name) continue;
      if (this.format === 'json') this.text += `${this.#isFirst ? '[' : ','}\n  ${asJSON(change)}`;
      else this.text += `${this.format === 'jsonl' ? asJSON(change) : asWords(change)}\n`;
      this.#isFirst = false;
    }
  }

  selectedOutput(): number {
    return this.connection.call(live => live.output(this.output));
  }

  #addCSV(): void {
    const output = this.selectedOutput();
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
  const [names, wasmInputs] = [
    pack(inputs.map(([name]) => name)),
    inputs.map(([, wasmInput]) => wasmInput),
  ];
  const [sources, clock] = [
    wasmInputs.filter(wasmInput => wasmInput instanceof Source),
    new WallClock(),
  ];
  for (const source of sources) if (source instanceof StreamSource) source.follow();
  const live = engine.call(wasm =>
    wasm.LivePipeline.follow(script, names, wasmInputs, settings, clock.now()),
  );
  const connection = new Connection(engine, live, settings, clock);
  const log = new ChangeLog(connection, format, raw, settings.output);
  const change = (action: (live: LivePipeline) => number) => log.add(connection.change(action));
  const timerTarget = { wake: () => {} };
  const timer = new WakeTimer(timerTarget, clock);
  try {
    for (let hasStarted = false; ;) {
      if (hasStarted && settings.clock === 'wall') change(live => live.tick(clock.now()));
      const state = connection.call(live => live.advance());
      if (!hasStarted && (hasStarted = live.hasStarted())) log.selectedOutput();
      if (hasStarted) change(live => live.commit());
      if (state === ReplayStatus.Done) break;
      if (state !== ReplayStatus.Working || log.text.length > BUFFERED_UNITS) await log.flush();
      if (state === ReplayStatus.Working) continue;
      timer.set(connection.nextWake);
      await new Promise<void>(resolve => {
        timerTarget.wake = resolve;
        void waitForAny(sources).then(resolve);
      });
    }
    change(live => live.end(clock.now()));
    log.finish();
  } finally {
    timer.set(Infinity);
    await log.flush();
  }
}
