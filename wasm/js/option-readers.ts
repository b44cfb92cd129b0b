// Validates an options object, with a reader function for each option.
import { withOneShotEngine } from './engine.js';
import { guardRead, createError, argumentError } from './create-error.js';
import { isObject, joinWords, tagOf } from './inspect.js';
import { pack } from './packed-strings.js';

/** Validates one option, which is not undefined, and returns its normalised value. */
export type Reader<T> = (name: string, value: unknown) => T;
type Readers = Record<string, Reader<unknown>>;
export type Read<R extends Readers> = { [K in keyof R]?: ReturnType<R[K]> };

/** An object's own properties, each read once. */
export function entriesOf(name: string, value: unknown): [string, unknown][] {
  if (!isObject(value) || !['Object', 'Module'].includes(tagOf(value))) {
    throw argumentError(name, 'an object with a property for each', value);
  }
  return Object.keys(value).map(key => [key, guardRead(`${name}.${key}`, () => value[key])]);
}

export function readOptions<R extends Readers>(name: string, given: unknown, readers: R): Read<R> {
  const options: Record<string, unknown> = {};
  for (const [key, value] of given === undefined ? [] : entriesOf(name, given)) {
    if (!Object.hasOwn(readers, key)) throw unknownOptionError(key, Object.keys(readers));
    if (value !== undefined) options[key] = readers[key]!(`${name}.${key}`, value);
  }
  return options as Read<R>;
}

function unknownOptionError(name: string, known: string[]) {
  const near = withOneShotEngine(wasm => wasm.suggest(name, pack(known)));
  const hint = near ? `Did you mean ${near}?` : `The options here are ${joinWords(known, 'and')}.`;
  return createError('argument', `There is no option ${name}.`, { hint });
}

export function accepting<T>(wanted: string, accepts: (value: unknown) => boolean): Reader<T> {
  return (name, value) => {
    if (!accepts(value)) throw argumentError(name, wanted, value);
    return value as T;
  };
}

export const oneOf = <const T extends string>(...words: T[]) =>
  accepting<T>(joinWords(words.map(word => `'${word}'`)), value => words.includes(value as T));

export const readBoolean = accepting<boolean>('true or false', value => typeof value === 'boolean');

export const readCount = accepting<number>(
  'a whole number from 1',
  value => value === Infinity || (Number.isInteger(value) && (value as number) >= 1),
);

export const readTimestampForm = oneOf('date', 'iso', 'epochMs');

export const each =
  <T>(read: Reader<T>): Reader<[string, T][]> =>
  (name, values) =>
    entriesOf(name, values).map(([key, value]) => [key, read(`${name}.${key}`, value)]);
