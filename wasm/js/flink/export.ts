// `toFlinkSQL`: validates its options, and passes the script to the exporter.
import type { Glue } from '../../generated/flink/glue.js';
import { withOneShotEngine } from '../engine.js';
import { expectString, createError, argumentError } from '../create-error.js';
import { toWasmInputs } from '../input/data.js';
import { each, oneOf, readBoolean, readOptions } from '../option-readers.js';
import { QUERY_OPTIONS, toSettings } from '../options.js';
import { toDiagnostic } from '../output/report.js';
import { pack } from '../packed-strings.js';
import type { Diagnostic, Inputs, QueryOptions } from '../types.js';

export interface FlinkOptions extends Pick<
  QueryOptions,
  'output' | 'params' | 'files' | 'onBadRow'
> {
  /** Where the tables read their rows. By default `'filesystem'`. */
  connector?: 'filesystem' | 'kafka' | undefined;
  /** Filesystem: the folder that has a folder for each input. By default `file:///tmp/tumblehop`. */
  path?: string | undefined;
  /** Kafka: the topic of the only input, or topics by input. By default an input's name. */
  topic?: string | Record<string, string> | undefined;
  /** Kafka: the bootstrap servers. By default `localhost:9092`. */
  servers?: string | undefined;
  /** The format of the files or messages. By default that of an input's sample, or else `'json'`. */
  format?: 'json' | 'csv' | undefined;
  /** Filesystem: carry the rows along, for a try-out. By default, if the script has an `INSERT`. */
  rows?: boolean | undefined;
}

export interface FlinkExport {
  /** A whole script for Flink's SQL client. */
  sql: string;
  /** Where Flink may answer otherwise, each with its place in the script that was exported. */
  notes: Diagnostic[];
}

function readName(name: string, value: unknown): string {
  if (typeof value !== 'string' || !value) throw argumentError(name, 'some text', value);
  return value;
}

const { output, params, files, onBadRow } = QUERY_OPTIONS;

const OPTIONS = {
  output,
  params,
  files,
  onBadRow,
  connector: oneOf('filesystem', 'kafka'),
  path: readName,
  topic: (name: string, value: unknown) =>
    typeof value === 'string' ? readName(name, value) : each(readName)(name, value),
  servers: readName,
  format: oneOf('json', 'csv'),
  rows: readBoolean,
};

/**
 * Writes a script as Flink SQL. `inputs` are samples: they give undeclared inputs their types, and
 * the tables read data that is written as they are. What Flink can't say is an `unsupported` error.
 * @example
 * const script = `SELECT window_start, COUNT(*) AS n
 *   FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(at), INTERVAL '1' MINUTE))
 *   GROUP BY window_start`;
 * const { sql, notes } = toFlinkSQL(script, { clicks: [{ at: new Date() }] }, { rows: true });
 */
export function toFlinkSQL(script: string, inputs?: Inputs, options?: FlinkOptions): FlinkExport {
  expectString('The script', script);
  const read = readOptions('options', options, OPTIONS);
  const { connector = 'filesystem', path, topic, servers, format, rows, ...common } = read;
  const isKafka = connector === 'kafka';
  const misplaced = (isKafka ? ['path'] : ['topic', 'servers']).find(name => name in read);
  if (misplaced) {
    throw createError('argument', `The ${connector} connector takes no ${misplaced}.`, {
      hint: `It goes with connector: '${isKafka ? 'filesystem' : 'kafka'}'.`,
    });
  }
  const [only, topics] = typeof topic === 'string' ? [topic, []] : [undefined, topic ?? []];
  const flink = { isKafka, path, servers, topic: only, topics: pack(topics.flat()), format, rows };
  return withOneShotEngine((wasm, engine) => {
    const settings = toSettings(engine, common);
    const wasmInputs = toWasmInputs(engine, inputs, settings);
    // This entry is bundled with the wasm that has the exporter.
    const [sql, notes] = (wasm as unknown as Glue).toFlink(script, ...wasmInputs, settings, flink);
    return { sql, notes: notes.map(toDiagnostic) };
  });
}
