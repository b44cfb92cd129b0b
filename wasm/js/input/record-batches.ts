// Recognises columnar input: Arrow's tables and record batches, and the results of `columns`.
import { createError } from '../create-error.js';
import { describe, isObject } from '../inspect.js';
import type { ArrowTable } from '../types.js';
import { fromArrow, isArrowTable } from './arrow.js';
import type { ChunkList } from './chunk-list.js';
import { VECTORS, type RecordBatch } from './vectors.js';

export type RecordBatches = ChunkList<RecordBatch>;

export const isRecordBatch = (value: unknown): value is Record<PropertyKey, unknown> =>
  isObject(value) && (VECTORS in value || isArrowTable(value));

/** `value` is one of the items of `input`, whose first is a batch. */
export function toRecordBatch(input: string, value: unknown): RecordBatch {
  if (!isRecordBatch(value)) {
    throw createError(
      'data',
      `The data for ${input} has batches of rows, and then ${describe(value)}.`,
      {
        hint: 'Give only batches, or only single rows.',
        input,
      },
    );
  }
  return VECTORS in value
    ? (value[VECTORS] as RecordBatch)
    : fromArrow(value as unknown as ArrowTable);
}
