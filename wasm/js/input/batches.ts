// Rows that come by column, in one batch or in many: Arrow's record batches, and `columns`.
import { describe, fault, isObject } from '../faults.js';
import type { ArrowTable } from '../types.js';
import { arrowVectors, isArrowTable } from './arrow.js';
import type { ChunkList } from './chunk-list.js';
import { VECTORS, type Vectors } from './vectors.js';

export type Batches = ChunkList<Vectors>;

export const isBatch = (value: unknown): value is Record<PropertyKey, unknown> =>
  isObject(value) && (VECTORS in value || isArrowTable(value));

/** `value` is one of the items of `input`, whose first is a batch. */
export function vectorsOf(input: string, value: unknown): Vectors {
  if (!isBatch(value)) {
    throw fault('data', `The data for ${input} has batches of rows, and then ${describe(value)}.`, {
      hint: 'Give only batches, or only single rows.',
      input,
    });
  }
  return VECTORS in value
    ? (value[VECTORS] as Vectors)
    : arrowVectors(value as unknown as ArrowTable);
}
