// Converts the statistics of `../../src/report.rs` to their public type.
import { rowDecoder, type RawRow } from '../output/report.js';
import { presentTime } from '../output/values.js';
import type { TimestampForm } from '../types.js';
import type { Stats } from './types.js';

interface RawInput {
  name: string;
  accepted: number;
  rejected: [reason: string, count: number][];
  hasWatermark: boolean;
  watermark: number | undefined;
  idle: boolean | undefined;
  partitions:
    { key: RawRow; watermark: number | undefined; idle: boolean; slowest: boolean }[] | undefined;
  awaitedPartitions: number;
}

export interface RawStats extends Omit<Stats, 'inputs'> {
  inputs: RawInput[];
  texts: string;
}

export function toStats({ inputs, texts, ...sizes }: RawStats, timestamps: TimestampForm): Stats {
  const decode = rowDecoder(texts, timestamps);
  const time = (watermark: number | undefined) =>
    watermark === undefined ? null : presentTime(timestamps, watermark);
  const toInput = ({ name, accepted, idle, partitions, awaitedPartitions, ...raw }: RawInput) => ({
    name,
    accepted,
    rejected: Object.fromEntries(raw.rejected),
    ...(raw.hasWatermark && { watermark: time(raw.watermark) }),
    ...(idle !== undefined && { idle }),
    ...(partitions && {
      partitions: partitions.map(partition => ({
        ...partition,
        key: decode(partition.key),
        watermark: time(partition.watermark),
      })),
      awaitedPartitions,
    }),
  });
  return { ...sizes, inputs: inputs.map(toInput) };
}
