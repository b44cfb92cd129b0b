// The one place where a piece of rows is laid out on its way into wasm, whoever's it is.
//
// With arrays that never change, a JavaScript engine can leave most checks out of the loops.

export const DESK_CELLS = 1 << 16;
const CACHE_SIZE = 1 << 13;

export const desk = {
  kinds: new Uint8Array(DESK_CELLS),
  values: new Float64Array(DESK_CELLS),
  /** A `Map` would be most of a query's time, so loops look for a text's code here first. */
  cachedTexts: new Array<string>(CACHE_SIZE).fill(''),
  /** The empty text has the code 0 in every dictionary. */
  cachedCodes: new Int32Array(CACHE_SIZE),

  /** From the start and the end, where keys differ most. Texts that collide only miss the cache. */
  placeInCache(this: void, text: string): number {
    const last = text.length - 1;
    if (last < 0) return 0;
    const ends = text.charCodeAt(0) * 6859 + text.charCodeAt(last) + last * 2311;
    const inner = last < 2 ? 0 : text.charCodeAt(last - 1) * 19 + text.charCodeAt(last - 2) * 361;
    return (ends + inner) & (CACHE_SIZE - 1);
  },
};

let isCacheEmpty = true;

export function cache(text: string, code: number): void {
  const place = desk.placeInCache(text);
  desk.cachedTexts[place] = text;
  desk.cachedCodes[place] = code;
  isCacheEmpty = false;
}

export function emptyCache(): void {
  if (isCacheEmpty) return;
  desk.cachedTexts.fill('');
  desk.cachedCodes.fill(0);
  isCacheEmpty = true;
}

export type Cells = Pick<typeof desk, 'kinds' | 'values'>;

const copyOfDesk = (): Cells => ({ kinds: desk.kinds.slice(), values: desk.values.slice() });

/** The number of the dictionary whose codes are on the desk and in the cache. */
let user = 0;
let isBusy = false;

export const isDeskOf = (dictionary: number) => user === dictionary;

/** Lets `layOut` use the desk, and returns where its piece is. */
export function useDesk(dictionary: number, layOut: () => void): Cells {
  // A getter may run a query of its own, while half a piece lies here.
  const interrupted = isBusy && { user, cells: copyOfDesk() };
  if (user !== dictionary) emptyCache();
  user = dictionary;
  isBusy = true;
  try {
    layOut();
    return interrupted ? copyOfDesk() : desk;
  } finally {
    if (interrupted) {
      desk.kinds.set(interrupted.cells.kinds);
      desk.values.set(interrupted.cells.values);
      user = interrupted.user;
      emptyCache();
    } else isBusy = false;
  }
}
