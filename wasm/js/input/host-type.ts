// A field's type in its producer's schema, encoded as `../../src/host_rows.rs` reads it.
import { TypeTag } from '../../generated/enums.js';

/** In Arrow's numbering: seconds, milliseconds, microseconds or nanoseconds. */
type TimeUnit = number;
const NO_UNIT = 255;

/** `unit` is what the field's integers count. */
export type HostType = readonly [tag: TypeTag, precision: number, scale: number, unit: TimeUnit];
export const HOST_TYPE_BYTES = 4;

export const NO_HOST_TYPE: HostType = [TypeTag.Null, 0, 0, NO_UNIT];
export const decimalType = (precision: number, scale: number): HostType => [
  TypeTag.Decimal,
  precision,
  scale,
  NO_UNIT,
];
export const timestampType = (unit: TimeUnit): HostType => [TypeTag.Timestamp, 0, 0, unit];
export const intervalType = (unit: TimeUnit = NO_UNIT): HostType => [TypeTag.Interval, 0, 0, unit];
export const MONTHS_TYPE: HostType = [TypeTag.Months, 0, 0, NO_UNIT];
