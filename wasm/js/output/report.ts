// Converts the diagnostics and rejected rows of `../../src/report.rs` to their public types.
import { TumblehopError } from '../error.js';
import { isObject } from '../inspect.js';
import { unpack } from '../packed-strings.js';
import type { Diagnostic, Rejected, Row, TimestampForm } from '../types.js';
import { ValueDecoder, type DecimalForm, type EncodedType } from './values.js';

export interface RawDiagnostic extends Omit<Diagnostic, 'span'> {
  span?: [start: number, end: number, line: number, column: number];
  rendered: string;
}

export type RawRow = [name: string, type: EncodedType, value: number][];

export interface RawReport {
  rejected: (Omit<Rejected, 'row'> & { row: RawRow })[];
  texts: string;
  warnings: RawDiagnostic[];
}

export interface Report {
  rejected: Rejected[];
  warnings: Diagnostic[];
}

export const isRawDiagnostic = (value: unknown): value is RawDiagnostic =>
  isObject(value) && 'rendered' in value;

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
  new TumblehopError(toDiagnostic(raw), { message: raw.rendered });

/** Reads single rows, whose texts are in the dictionary `packedTexts`. */
export function rowDecoder(
  packedTexts: string,
  timestamps: TimestampForm,
  decimals?: DecimalForm,
): (row: RawRow) => Row {
  const texts = unpack(packedTexts);
  const read = (type: EncodedType, value: number) =>
    new ValueDecoder(type, timestamps, decimals).read(value, texts);
  return row => Object.fromEntries(row.map(([name, type, value]) => [name, read(type, value)]));
}

export function toReport(
  raw: RawReport,
  timestamps: TimestampForm,
  decimals?: DecimalForm,
): Report {
  const decode = rowDecoder(raw.texts, timestamps, decimals);
  const rejected = raw.rejected.map(({ row, ...details }) => ({ ...details, row: decode(row) }));
  return { rejected, warnings: raw.warnings.map(toDiagnostic) };
}
