// Reads the paths that a script names straight from a row's nested objects, and serialises only the
// objects that it needs whole. `PathReader` in the formats crate has the rules.
import { Kind } from '../../generated/enums.js';
import { writeValue, type BatchBuilder } from './batch-builder.js';
import { staging } from './staging.js';

/** Comes before each step of a path, as in `path.rs` of the data crate. */
const MARK = '\uFDD0';

/** A member's name, or an element's position from 0. */
type Step = string | number;

interface Path {
  field: string;
  /** Undefined if only wasm can follow them. */
  steps: Step[] | undefined;
}

/** Whether its JSON has just its own properties, so that they can be read without making it. */
export const isPlain = (value: object): boolean =>
  (value.constructor === Object || value.constructor === Array) &&
  typeof (value as { toJSON?: unknown }).toJSON !== 'function';

function parsePath(text: string): Path {
  const [field = '', ...written] = text.split(MARK);
  const steps = written
    .filter(step => step[0] !== '=')
    .map(step => (step[0] === '[' ? Number(step.slice(1)) - 1 : step.slice(1)));
  const isInherited = (step: Step) => typeof step === 'string' && step in Object.prototype;
  const canFollow = steps.length > 0 && !written.includes('*') && !steps.some(isInherited);
  return { field, steps: canFollow ? steps : undefined };
}

const UNDECIDED = Symbol();

function follow(value: unknown, steps: readonly Step[]): unknown {
  for (let at = 0; at < steps.length; at++) {
    if (value == null) return null;
    const step = steps[at]!;
    // The object that a path starts from is known to be plain.
    if (at > 0 && !(typeof value === 'object' && isPlain(value))) return UNDECIDED;
    if (Array.isArray(value) !== (typeof step === 'number')) return UNDECIDED;
    const part = (value as Record<Step, unknown>)[step];
    if (part === undefined && typeof step === 'string' && hasOtherCase(value, step))
      return UNDECIDED;
    value = part;
  }
  return value;
}

function hasOtherCase(object: object, name: string): boolean {
  for (const key in object) {
    if (key.length === name.length && key.toLowerCase() === name.toLowerCase()) return true;
  }
  return false;
}

/** What one pass needs of the objects and arrays in the rows. */
export class Selection {
  readonly paths: Path[];
  readonly #whole: Set<string>;

  constructor(paths: string[], whole: string[]) {
    this.paths = paths.map(parsePath);
    this.#whole = new Set(whole.map(name => name.toLowerCase()));
  }

  /** Call it once the batch's fields are written. Each path's values go after theirs. */
  complete(builder: BatchBuilder): void {
    const { width, length, names, objects } = builder;
    for (const [position, { field, steps }] of this.paths.entries()) {
      const column = width + position;
      builder.clear(column);
      const source = steps && objects.length ? findField(names, width, field) : -1;
      if (source >= 0) writePath(builder, source * length, column, steps!);
    }
    for (let field = 0; field < width && objects.length > 0; field++) {
      if (!this.#whole.has(names[field]!.toLowerCase())) continue;
      for (let cell = field * length; cell < (field + 1) * length; cell++) {
        if (staging.kinds[cell] === Kind.Deferred)
          builder.serialise(cell, objects[staging.values[cell]!]!);
      }
    }
  }
}

/** The field of exactly this name, or else the only one in another letter case. */
function findField(names: readonly string[], width: number, name: string): number {
  const exact = names.indexOf(name);
  if (exact >= 0 && exact < width) return exact;
  const lower = names.slice(0, width).map(other => other.toLowerCase());
  const first = lower.indexOf(name.toLowerCase());
  return first === lower.lastIndexOf(name.toLowerCase()) ? first : -1;
}

/** It closes over the arrays for the same reason as `writeValue`. */
const writePath = (({ kinds, values }) =>
  function (builder: BatchBuilder, source: number, column: number, steps: readonly Step[]): void {
    const { length, objects } = builder;
    try {
      for (let at = 0; at < length; at++) {
        if (kinds[source + at] !== Kind.Deferred) continue;
        const value = follow(objects[values[source + at]!], steps);
        if (value !== UNDECIDED) writeValue(builder, column, column * length + at, value);
      }
    } catch {
      // A getter threw. Wasm asks for the JSON of the remaining rows, and reports it.
    }
  })(staging);
