// Gives diagnostics and rejected rows from `../../src/report.rs` their public shapes.
import { TumblehopError } from '../error.js';
import { isObject } from '../faults.js';
import { unpack } from '../texts.js';
import type { Diagnostic, Rejected, TimestampForm } from '../types.js';
import { Decoder } from './values.js';

export interface RawDiagnostic extends Omit<Diagnostic, 'span'> {
  span?: [start: number, end: number, line: number, column: number];
  shown: string;
}

export interface RawReport {
  rejected: (Omit<Rejected, 'row'> & { row: [name: string, type: string, value: number][] })[];
  texts: string;
  warnings: RawDiagnostic[];
}

export interface Report {
  rejected: Rejected[];
  warnings: Diagnostic[];
}

export const isRawDiagnostic = (value: unknown): value is RawDiagnostic =>
  isObject(value) && 'shown' in value;

export function toDiagnostic(raw: RawDiagnostic): Diagnostic {
  const { severity, code, message, hint, input, span } = raw;
  return {
    severity,
    code,
    message,
    ...(hint && { hint }),
    ...(input && { input }),
    ...(span && { span: { start: span[0], end: span[1], line: span[2], column: span[3] } }),
  };
}

export const toError = (raw: RawDiagnostic) =>
  new TumblehopError(toDiagnostic(raw), { message: raw.shown });

export function toReport(raw: RawReport, timestamps: TimestampForm): Report {
  const texts = unpack(raw.texts);
  const read = (type: string, value: number) => new Decoder(type, timestamps).read(value, texts);
  const rejected = raw.rejected.map(({ row, ...why }) => ({
    ...why,
    row: Object.fromEntries(row.map(([name, type, value]) => [name, read(type, value)])),
  }));
  return { rejected, warnings: raw.warnings.map(toDiagnostic) };
}
