// The public types that tie calls to one script's inputs and outputs.
import type { FeedOptions, Pipeline, Step } from './live/types.js';
import type { ArrowTable, Columns, MarkedContent, Table, Time } from './types.js';

/**
 * A script's inputs and outputs, as the type argument of `open`, `query` and `queryAsync`.
 * `tumblehop script.sql --to types` writes one.
 * @example
 * interface Script extends ScriptTypes {
 *   inputs: { sales: { total: number } };
 *   outputs: { sums: { total: number | null } };
 *   lastOutput: 'sums';
 * }
 * const script = 'CREATE VIEW sums AS SELECT SUM(total) AS total FROM sales';
 * query<Script>(script, { sales: [{ total: 2 }] }).rows[0]?.total; // 2
 */
export interface ScriptTypes {
  /** The row that each input takes. */
  inputs: object;
  /** The row that each output or named window gives. */
  outputs: object;
  /** The name of the one that is read by default. */
  lastOutput: string;
  /** The names of those whose changes have a `key`. */
  keyedOutputs?: string;
  /** The names of those that can be read, but report no changes. */
  unreportedOutputs?: string;
}

/** The script's text, in the overloads that apply only if they are given a `ScriptTypes`. */
export type TypedScript<S> = [S] extends [never] ? never : 0 extends 1 & S ? never : string;

/**
 * The script's text, in the overloads whose type argument is a row. Nothing fits it for a
 * `ScriptTypes`, so a call with wrong inputs can't fall back on them. The conditional type is
 * indexed, since by itself it would also refuse callers that are generic in the row.
 */
export type UntypedScript<R> = (R extends ScriptTypes ? { text: never } : { text: string })['text'];

export type InputName<S extends ScriptTypes> = keyof S['inputs'] & string;
export type OutputName<S extends ScriptTypes> = keyof S['outputs'] & string;
export type OutputRow<S extends ScriptTypes, Name> = S['outputs'][Name & keyof S['outputs']];

type Named<S, List extends string> = S extends Record<List, infer Names> ? Names : never;
type Reported<S extends ScriptTypes> = Exclude<OutputName<S>, Named<S, 'unreportedOutputs'>>;

type Rows<R> = R | Iterable<R>;
type Content = string | Uint8Array | ArrayBuffer | MarkedContent;
type Batch = Columns | ArrowTable;
type InputRow<S extends ScriptTypes, Name> = OrWith<
  S['inputs'][Name & keyof S['inputs']],
  { _arrival?: Time }
>;
type WithOperation<R> = OrWith<R, { _op?: string; ESP_OPS?: string }>;
/** `R` is kept by itself, so that `object` still takes any property. */
type OrWith<R, More> = R | (R & More);

type DataOf<R> = Rows<R> | Rows<Batch> | Content | Iterable<string>;
/** A Blob, a Response, a ReadableStream, or anything async iterable. */
type StreamOf<R> =
  | { arrayBuffer(): Promise<ArrayBuffer> }
  | { getReader(): { read(): Promise<{ value?: R | R[] | Batch | Content | undefined }> } }
  | AsyncIterable<R | readonly R[] | Rows<Batch> | Content>;

export type TypedInputs<S extends ScriptTypes> = {
  [Name in InputName<S>]?: DataOf<WithOperation<InputRow<S, Name>>> | Content[];
};

export type TypedAsyncInputs<S extends ScriptTypes> = {
  [Name in InputName<S>]?: TypedInputs<S>[Name] | Rows<StreamOf<WithOperation<InputRow<S, Name>>>>;
};

export type TypedTables<S extends ScriptTypes> = {
  [Name in Reported<S> | S['lastOutput']]: Table<OutputRow<S, Name>>;
};

type ChangeOf<Name, R, Keyed> = Name extends Keyed
  ? | { output: Name; op: 'insert' | 'delete'; row: R; key: string }
    | { output: Name; op: 'update'; row: R; before: R; key: string }
  : { output: Name; op: 'insert' | 'delete'; row: R; key?: undefined };

interface TypedStep<S extends ScriptTypes> extends Omit<Step, 'changes'> {
  /** Net over the call, deletes first. Test `output` to tell their rows apart. */
  readonly changes: {
    [Name in Reported<S>]: ChangeOf<Name, OutputRow<S, Name>, Named<S, 'keyedOutputs'>>;
  }[Reported<S>][];
}

type Write<S extends ScriptTypes> = <Name extends InputName<S>>(
  input: Name,
  data: DataOf<InputRow<S, Name>>,
) => TypedStep<S>;

/**
 * A `Pipeline` that knows its script's names and rows. `open` gives it for a `ScriptTypes`.
 * @example
 * type Script = { inputs: { t: { n: number } }; outputs: { v: { n: number } }; lastOutput: 'v' };
 * const live: TypedPipeline<Script> = open<Script>('CREATE VIEW v AS SELECT n FROM t', { t: [] });
 * live.insert('t', { n: 7 }).changes[0]?.row.n; // 7
 */
export interface TypedPipeline<S extends ScriptTypes>
  extends
    Pick<Pipeline, 'stats' | 'snapshot' | 'close' | typeof Symbol.dispose>,
    AsyncIterable<TypedStep<S>> {
  readonly initial: TypedStep<S>;
  insert: Write<S>;
  update: Write<S>;
  upsert: Write<S>;
  /** Removes rows. They need only their keys. */
  delete<Name extends InputName<S>>(
    input: Name,
    data: DataOf<Partial<InputRow<S, Name>>>,
  ): TypedStep<S>;
  apply<Name extends InputName<S>>(
    input: Name,
    data: DataOf<WithOperation<Partial<InputRow<S, Name>>>>,
  ): TypedStep<S>;
  feed<Name extends InputName<S>>(
    input: Name,
    source: DataOf<InputRow<S, Name>> | StreamOf<InputRow<S, Name>> | Promise<StreamOf<never>>,
    options?: FeedOptions,
  ): Promise<void>;
  advanceClock(time: Time): TypedStep<S>;
  advanceWatermark(input: InputName<S>, time: Time): TypedStep<S>;
  end(): TypedStep<S>;
  read<Name extends OutputName<S>>(name: Name): Table<OutputRow<S, Name>>;
  read(): Table<OutputRow<S, S['lastOutput']>>;
  subscribe(listener: (step: TypedStep<S>) => void): () => void;
}
