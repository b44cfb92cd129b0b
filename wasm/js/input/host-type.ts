// A field's type in its producer's schema. Its other half is `host_type` in `../../src/source.rs`.

/** Three bytes: which type, then its precision and scale, or the unit that its integers count. */
export type HostType = readonly [tag: number, first: number, second: number];

/** In Arrow's numbering: seconds, milliseconds, microseconds or nanoseconds. */
type TimeUnit = number;
const NO_UNIT = 255;

export const NO_HOST_TYPE: HostType = [0, 0, 0];
export const decimalType = (precision: number, scale: number): HostType => [1, precision, scale];
export const timestampType = (unit: TimeUnit): HostType => [2, unit, 0];
export const intervalType = (unit: TimeUnit = NO_UNIT): HostType => [3, unit, 0];
export const MONTHS_TYPE: HostType = [4, NO_UNIT, 0];
