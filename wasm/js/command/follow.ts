// Runs a live pipeline over the command's inputs as their rows arrive, and keeps its state.
import { constants } from 'node:os';
import type { LivePipeline } from '../../generated/engine.js';
import { ReplayStatus } from '../../generated/enums.js';
import { Source, waitForAny } from '../input/source.js';
import { StreamSource } from '../input/streams.js';
import { Connection } from '../live/connection.js';
import type { Step } from '../live/types.js';
import { WakeTimer } from '../live/wake-timer.js';
import { WallClock } from '../live/wall-clock.js';
import type { RawTable } from '../output/values.js';
import { pack } from '../packed-strings.js';
import type { Job } from '../replay.js';
import type { StateFile } from './state.js';
import { showReport } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** What is done with the steps of a pipeline. */
export interface StepReader {
  readonly rowsPerStep: number;
  /** Whether it should be flushed before more rows are read. */
  readonly isFull: boolean;
  add(step: Step): void;
  flush(): Promise<void>;
  /** Completes the output, if a signal stops the command. */
  finish?(): void;
}

export function connect({ engine, script, inputs, settings }: Job): Connection {
  const [names, sources] = [pack(inputs.map(([name]) => name)), inputs.map(([, source]) => source)];
  for (const source of sources) if (source instanceof StreamSource) source.follow();
  const clock = new WallClock();
  const live = engine.call(wasm =>
    wasm.LivePipeline.follow(script, names, sources, settings, clock.now()),
  );
  return new Connection(engine, live, settings, clock);
}

/** Returns when every input is at its end. The pipeline has not ended. */
export async function follow(
  { inputs, settings }: Job,
  connection: Connection,
  reader: StepReader,
  state: StateFile | undefined,
): Promise<void> {
  const sources = inputs.map(([, source]) => source).filter(source => source instanceof Source);
  const { clock } = connection;
  const change = (action: (live: LivePipeline) => number) => reader.add(connection.change(action));
  // Printed first: after a crash in between, changes may come again, but none is lost.
  const save = async () => {
    await reader.flush();
    state?.save(() => connection.call(live => live.snapshot()));
  };
  const timerTarget = { wake: () => {} };
  const timer = new WakeTimer(timerTarget, clock);
  let signal: (typeof SIGNALS)[number] | undefined;
  const stop = (name: typeof signal) => {
    signal = name;
    timerTarget.wake();
  };
  // Once only, so that a second signal ends a command that is stuck on its output.
  if (state?.savesOnTheWay) for (const name of SIGNALS) process.once(name, stop);
  try {
    let [hasStarted, status] = [false, ReplayStatus.Working];
    while (status !== ReplayStatus.Done && !signal) {
      if (hasStarted && settings.clock === 'wall') change(live => live.tick(clock.now()));
      for (
        let row = 0;
        row === 0 || (row < reader.rowsPerStep && status === ReplayStatus.Working);
        row++
      ) {
        status = connection.call(live => live.advance());
        if (status === ReplayStatus.Working) state?.markChanged();
      }
      if (!hasStarted && (hasStarted = connection.call(live => live.hasStarted()))) {
        connection.call(live => live.output(settings.output));
      }
      if (hasStarted) change(live => live.commit());
      const saveAt = (hasStarted && state?.dueAt) || Infinity;
      if (saveAt !== Infinity && saveAt <= Date.now()) await save();
      else if (status !== ReplayStatus.Working || reader.isFull) await reader.flush();
      if (status !== ReplayStatus.Waiting || signal) continue;
      timer.set(Math.min(connection.nextWake, (hasStarted && state?.dueAt) || Infinity));
      await new Promise<void>(resolve => {
        timerTarget.wake = resolve;
        void waitForAny(sources).then(resolve);
      });
      if (connection.nextWake <= clock.now()) state?.markChanged();
    }
    if (hasStarted && signal) reader.finish?.();
    if (hasStarted) await save();
    if (signal) process.exit(128 + constants.signals[signal]);
  } finally {
    timer.set(Infinity);
    for (const name of SIGNALS) process.off(name, stop);
  }
}

/** The results over the saved rows and the new ones. The state is saved before windows are made final. */
export async function resultsWithState(job: Job, state: StateFile): Promise<RawTable[]> {
  const connection = connect(job);
  const reader = { rowsPerStep: 4096, isFull: false, add: showReport, flush: async () => {} };
  await follow(job, connection, reader, state);
  showReport(connection.change(live => live.end(connection.clock.now())));
  const last = connection.call(live => live.output(job.settings.output));
  const outputs = job.allOutputs ? [...connection.schemas.keys()] : [last];
  return outputs.map(output => connection.call(live => live.read(output)));
}
