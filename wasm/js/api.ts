// The package's public API. Anything added here must stay backward compatible.
export { TumblehopError } from './error.js';
export { explain } from './explain.js';
export { columns } from './input/columns.js';
export { text } from './input/text.js';
export { open } from './live/open.js';
export { queryAsync } from './query-async.js';
export { check, query } from './query.js';
export { cumulate, hop, tumble } from './windows/grid.js';
export { jumping } from './windows/jumping.js';
export { liveWindows } from './windows/live.js';
export { session } from './windows/session.js';

export type { Change, OpenOptions, Pipeline, Stats, Step } from './live/types.js';
export type { ScriptTypes, TypedPipeline } from './script-types.js';
export type {
  ArrowTable,
  Columns,
  Data,
  Diagnostic,
  Duration,
  Inputs,
  MarkedContent,
  Options,
  Progress,
  QueryAsyncOptions,
  QueryOptions,
  Rejected,
  Row,
  Span,
  Table,
  TextOptions,
  Time,
  TimestampForm,
} from './types.js';
export type { LiveWindows, RowWindow } from './windows/types.js';
