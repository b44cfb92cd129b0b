// `columns`: marks an object of arrays as a table, where it would otherwise be one row.
import { createError, argumentError } from '../create-error.js';
import { entriesOf } from '../option-readers.js';
import type { Columns } from '../types.js';
import { ColumnTable, vectorOf, type RecordBatch } from './vectors.js';

const isColumn = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);

/**
 * Rows that are stored by column, in typed or plain arrays of one length. It is the fastest form of
 * input. The arrays are not copied. Undeclared, an array of integers such as `Int32Array` is a BIGINT.
 * @example
 * const trades = columns({ symbol: ['A', 'B', 'A'], price: Float64Array.of(1, 2, 4) });
 * query("SELECT SUM(price) AS total FROM trades WHERE symbol = 'A'", { trades }).rows; // [{ total: 5 }]
 */
export function columns(arrays: Record<string, ArrayLike<unknown>>): Columns {
  const all = entriesOf('columns', arrays).map(([name, values]) => {
    if (isColumn(values)) return { name, values };
    throw argumentError(`The column ${name}`, 'an array or a typed array', values);
  });
  const length = all[0]?.values.length ?? 0;
  const odd = all.find(({ values }) => values.length !== length);
  if (odd) {
    const lengths = `${all[0]!.name} has ${length} values and ${odd.name} has ${odd.values.length}`;
    throw createError('argument', `The columns differ in length: ${lengths}.`, {
      hint: 'Give every column a value for each row, with null where there is none.',
    });
  }
  const vectors: RecordBatch = {
    length,
    vectors: all.map(({ name, values }) => vectorOf(name, values)),
  };
  return Object.freeze(new ColumnTable(vectors));
}
