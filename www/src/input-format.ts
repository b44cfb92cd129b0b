// The fields of an input that say how its text is read, as the package's `text` takes them.
import type { Input } from './model-types.js';

export type InputFormat = Pick<Input, 'format' | 'delimiter' | 'header'>;

/** Those of the fields that have the right type. The model ignores a value that it does not know. */
export function readInputFormat(fields: { [Name in keyof InputFormat]?: unknown }): InputFormat {
  const { format, delimiter, header } = fields;
  return {
    ...(typeof format === 'string' && { format }),
    ...(typeof delimiter === 'string' && { delimiter }),
    ...(typeof header === 'boolean' && { header }),
  };
}
