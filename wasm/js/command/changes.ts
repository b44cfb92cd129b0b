// `--changes`: prints what each row changes, as it arrives.
import type { Connection } from '../live/connection.js';
import type { Change, Step } from '../live/types.js';
import { toJSONRow } from '../output/table.js';
import type { Job } from '../replay.js';
import type { Format } from './arguments.js';
import { connect, follow, type StepReader } from './follow.js';
import type { StateFile } from './state.js';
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
class ChangeLog implements StepReader {
  readonly rowsPerStep = 1;
  text = '';
  #isFirst = true;

  constructor(
    readonly connection: Connection,
    readonly format: Format,
    readonly raw: boolean,
    readonly output: string | undefined,
  ) {}

  get isFull(): boolean {
    return this.text.length > BUFFERED_UNITS;
  }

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

export async function followChanges(
  job: Job,
  format: Format,
  raw: boolean,
  state: StateFile | undefined,
): Promise<void> {
  const connection = connect(job);
  const log = new ChangeLog(connection, format, raw, job.settings.output);
  try {
    await follow(job, connection, log, state);
    // With a state, the input goes on in the next run.
    if (!state) log.add(connection.change(live => live.end(connection.clock.now())));
    log.finish();
  } finally {
    await log.flush();
  }
}
