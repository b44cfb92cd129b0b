// `feed`: inserts what a stream gives, a batch at a time, at the pace of the slowest reader.
import { ReplayStatus, Verb } from '../../generated/enums.js';
import { expectString, guardRead, readError } from '../create-error.js';
import { toAsyncInput } from '../input/async-data.js';
import { rowsOf, type WasmInput } from '../input/data.js';
import { unpackedIfGzip } from '../input/gzip-sources.js';
import { isReadline, readingOfLines } from '../input/lines.js';
import { asChunk, openStream, StreamSource, type Stream } from '../input/streams.js';
import { contentOf, isMarkedText } from '../input/text.js';
import { readOptions } from '../option-readers.js';
import { ASYNC_OPTIONS } from '../options.js';
import { TURN_MS, yieldToEventLoop } from '../replay.js';
import type { Connection } from './connection.js';
import { RowBatches } from './row-batches.js';
import type { RunningPipeline } from './running-pipeline.js';

export async function feed(
  running: RunningPipeline,
  input: string,
  data: unknown,
  options: unknown,
): Promise<void> {
  expectString("The input's name", input);
  const { signal } = readOptions('options', options, { signal: ASYNC_OPTIONS.signal });
  const call = new FeedCall(running, input, signal);
  const stopWatching = running.watch(call.check);
  signal?.addEventListener('abort', call.check);
  try {
    await call.run(data);
  } finally {
    stopWatching();
    signal?.removeEventListener('abort', call.check);
    for (const cancel of call.cancellers) cancel.cancel();
  }
}

class FeedCall {
  /** Whatever has been opened, and must be cancelled however the call ends. */
  readonly cancellers: Pick<Stream, 'cancel'>[] = [];
  readonly #running: RunningPipeline;
  readonly #connection: Connection;
  readonly #input: string;
  readonly #signal: AbortSignal | undefined;
  /** Ends the current wait, to see whether it must stop. */
  #interrupt: (() => void) | undefined;

  constructor(running: RunningPipeline, input: string, signal: AbortSignal | undefined) {
    this.#running = running;
    this.#connection = running.connection;
    this.#input = input;
    this.#signal = signal;
  }

  readonly check = () => this.#interrupt?.();

  #throwIfStopped(): void {
    if (this.#signal?.aborted) throw this.#signal.reason;
    this.#running.expectWritable(this.#input);
  }

  /** Awaits the source, unless the call is aborted or the pipeline ends first. */
  async #waitFor<T>(promise: Promise<T>): Promise<T> {
    let outcome: { value: T } | { cause: unknown } | undefined;
    const settle = (settled: typeof outcome) => ((outcome = settled), this.check());
    promise.then(
      value => settle({ value }),
      cause => settle({ cause }),
    );
    await this.#waitUntil(() => outcome !== undefined);
    if ('value' in outcome!) return outcome.value;
    throw readError(this.#input, outcome!.cause, 'data', this.#input);
  }

  async #waitUntil(isReady: () => boolean): Promise<void> {
    for (this.#throwIfStopped(); !isReady(); this.#throwIfStopped()) {
      await new Promise<void>(resolve => (this.#interrupt = resolve));
    }
  }

  #waitForReaders(): Promise<void> {
    return this.#waitUntil(() => !this.#running.hasSlowReader);
  }

  async run(given: unknown): Promise<void> {
    const [input, { engine, settings }] = [this.#input, this.#connection];
    this.#connection.call(live => live.input(input), input);
    const data = given instanceof Promise ? await this.#waitFor(given) : given;
    const { source, ...reading } = contentOf(data);
    const opened = guardRead(input, () => openStream(source));
    if (!opened) {
      const call = { engine, settings, streams: [] };
      return this.#insertContent(await this.#waitFor(toAsyncInput(call, input, data)));
    }
    this.cancellers.push(opened);
    // The first item shows whether it has a file's content or rows.
    const first = await this.#waitFor(opened.next());
    const waiting = [first];
    const stream = { ...opened, next: async () => waiting.pop() ?? opened.next() };
    if (first.done) return;
    if (isReadline(source)) {
      const ofLines = readingOfLines(reading, `${first.value}`);
      return this.#insertContent(new StreamSource(engine, input, withLineEnds(stream), ofLines));
    }
    if (!isMarkedText(data) && asChunk(first.value) === undefined) return this.#insertRows(stream);
    return this.#insertContent(new StreamSource(engine, input, unpackedIfGzip(stream), reading));
  }

  async #insertRows(stream: Stream): Promise<void> {
    const batches = new RowBatches(stream);
    this.cancellers.push({ cancel: () => batches.stop() });
    for (let rows, count = 0; (rows = await this.#waitFor(batches.next()));) {
      await this.#waitForReaders();
      if (!rows.length) continue;
      this.#running.write(this.#input, Verb.Insert, rows, count);
      count += rowsOf(this.#input, rows)!.length;
    }
  }

  /** The core reads it, so that a record may be cut anywhere. */
  async #insertContent(source: WasmInput): Promise<void> {
    const connection = this.#connection;
    if (typeof source !== 'string') this.cancellers.push({ cancel: () => source.close() });
    if (source instanceof StreamSource) source.follow();
    const reader = connection.call(live => live.startFeed(live.input(this.#input), source));
    this.cancellers.push({ cancel: () => connection.engine.free(reader) });
    for (let turnStart = performance.now(); ;) {
      await this.#waitForReaders();
      const status = connection.call(() => reader.advance());
      if (status === ReplayStatus.Done) return;
      if (status === ReplayStatus.Working) {
        this.#running.change(live => live.insertBatch(reader, connection.clock.now()));
      } else if (typeof source !== 'string') {
        await this.#waitFor(source.wait());
      }
      if (performance.now() - turnStart < TURN_MS) continue;
      await yieldToEventLoop();
      turnStart = performance.now();
    }
  }
}

/** Each line is passed on at once, since the next may be long in coming. */
function withLineEnds(lines: Stream): Stream {
  const next = () => lines.next().then(line => ({ ...line, value: `${line.value}\n` }));
  return { ...lines, next };
}
