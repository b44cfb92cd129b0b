// A pipeline in wasm: makes its calls and reads their answers. Its other half is `../../src/live.rs`.
import type { Live } from '../../generated/engine.js';
import { Engine, liveEngines } from '../engine.js';
import { expectText, fault } from '../faults.js';
import { fileFeed, rowsOf } from '../input/data.js';
import { RowSource } from '../input/rows.js';
import type { Settings } from '../options.js';
import { ChangeMaker, readChanges, type RawShape } from '../output/changes.js';
import { toReport, type Report } from '../output/report.js';
import { unpack } from '../texts.js';
import type { Change, Step } from './types.js';
import type { WallClock } from './wall-clock.js';

/** `run::Verb`. */
export const enum Verb {
  Insert,
  Update,
  Upsert,
  Delete,
  Apply,
}

const enum Flag {
  Failed = 1,
  HasReport = 2,
  NewShapes = 4,
  NewDictionary = 8,
  NewTexts = 16,
  NeedsNow = 32,
}

const HEADER = 3;
/** Changes of up to this many doubles are built at once, which costs less than putting it off. */
const FEW_DOUBLES = 256;

export class Connection {
  /** When the wall clock must next be read, in milliseconds from 1970. */
  wake = Infinity;
  shapes: (RawShape | undefined)[] = [];
  isClosed = false;
  readonly #engine: Engine;
  readonly #live: Live;
  readonly #settings: Settings;
  readonly #inputs = new Map<string, { position: number; source: RowSource }>();
  readonly #sources: RowSource[] = [];
  #makers: (ChangeMaker | undefined)[] = [];
  /** It is replaced, never emptied, because a step that is not built yet needs the old one. */
  #texts: string[] = [];
  #needsNow = true;
  #isBusy = false;

  constructor(
    engine: Engine,
    live: Live,
    settings: Settings,
    readonly clock: WallClock,
  ) {
    this.#engine = engine;
    this.#live = live;
    this.#settings = settings;
  }

  #enter(input?: string): void {
    if (this.isClosed) {
      throw fault('closed', 'The pipeline is closed.', { hint: 'Open another one.', input });
    }
    if (this.#isBusy) {
      throw fault('argument', 'The pipeline was called while it was reading rows.', {
        hint: 'Call it from a listener, not from a getter or a generator of its own rows.',
      });
    }
    this.#isBusy = true;
  }

  /** A trap, or a `limit` error once the engine has begun, closes this pipeline. */
  #fail(thrown: unknown): never {
    this.#isBusy = false;
    const error = this.#engine.explain(thrown);
    if (Engine.isTrap(thrown) || this.#live.isClosed()) this.close();
    throw error;
  }

  call<T>(action: (live: Live) => T, input?: string): T {
    this.#enter(input);
    try {
      const result = action(this.#live);
      this.#isBusy = false;
      return result;
    } catch (thrown) {
      return this.#fail(thrown);
    }
  }

  /** Makes a call that answers with changes. */
  change(action: (live: Live) => number, input?: string): Step {
    return this.call(live => this.#readAnswer(action(live)), input);
  }

  /** This is `change` without its closures, because it may be called for every row. */
  write(input: string, verb: Verb, data: unknown): Step {
    this.#enter(expectText("The input's name", input));
    try {
      const { position, source } = this.#inputs.get(input) ?? this.#attach(input);
      const rows = rowsOf(input, data);
      const now = this.#needsNow ? this.clock.now() : 0;
      if (rows) source.use(rows);
      const answer = rows
        ? this.#live.write(position, verb, now)
        : this.#live.writeFile(position, verb, fileFeed(this.#engine, input, data), now);
      source.close();
      const step = this.#readAnswer(answer);
      this.#isBusy = false;
      return step;
    } catch (thrown) {
      return this.#fail(thrown);
    }
  }

  /** Names that differ in case are one input, and share its source. */
  #attach(input: string) {
    const position = this.#live.input(input);
    let source = this.#sources[position];
    if (!source) {
      source = new RowSource(this.#engine, input, this.#settings.rejectBadRows);
      this.#live.attach(position, (this.#sources[position] = source));
    }
    this.#inputs.set(input, { position, source });
    return { position, source };
  }

  #readAnswer(address: number): Step {
    const at = address >>> 3;
    const flags = this.#engine.doubles[at]!;
    this.#needsNow = (flags & (Flag.NeedsNow | Flag.Failed)) !== 0;
    const report = flags & ~Flag.NeedsNow ? this.#readNews(flags) : undefined;
    const rejected = report ? report.rejected : [];
    const warnings = report ? report.warnings : [];

    const { doubles } = this.#engine;
    const length = doubles[at + 1]!;
    this.wake = doubles[at + 2]!;
    if (length > FEW_DOUBLES) {
      return this.#lazyStep(doubles.slice(at + HEADER, at + length), { rejected, warnings });
    }
    const changes = readChanges(this.#makers, doubles, at + HEADER, at + length, this.#texts);
    return { changes, rejected, warnings };
  }

  #readNews(flags: number): Report | undefined {
    const [live, { timestamps }] = [this.#live, this.#settings];
    if (flags & Flag.Failed) throw live.takeError();
    if (flags & Flag.NewShapes) {
      this.shapes = live.shapes();
      this.#makers = this.shapes.map(shape => shape && new ChangeMaker(shape, timestamps));
    }
    if (flags & Flag.NewDictionary) this.#texts = [];
    if (flags & Flag.NewTexts) unpack(live.takeTexts(), this.#texts);
    return flags & Flag.HasReport ? toReport(live.takeReport(), timestamps) : undefined;
  }

  #lazyStep(values: Float64Array, report: Report): Step {
    const [makers, texts] = [this.#makers, this.#texts];
    let changes: Change[] | undefined;
    return {
      get changes() {
        return (changes ??= readChanges(makers, values, 0, values.length, texts));
      },
      ...report,
    };
  }

  close(): void {
    if (this.isClosed) return;
    this.#enter();
    this.isClosed = true;
    this.wake = Infinity;
    this.#engine.free(this.#live);
    liveEngines.tidy();
  }
}
