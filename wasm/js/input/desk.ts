// The one place where a piece of rows is laid out on its way into wasm, whoever's it is.
//
// With arrays that never change, a JavaScript engine can leave most checks out of the loops.

export const DESK_CELLS = 1 << 16;

export const desk = {
  kinds: new Uint8Array(DESK_CELLS),
  values: new Float64Array(DESK_CELLS),
};

export type Cells = Pick<typeof desk, 'kinds' | 'values'>;

const copyOfDesk = (): Cells => ({ kinds: desk.kinds.slice(), values: desk.values.slice() });

/** The number of the dictionary whose codes are on the desk. */
let user = 0;
let isBusy = false;

export const isDeskOf = (dictionary: number) => user === dictionary;

/** Lets `layOut` use the desk, and returns where its piece is. */
export function useDesk(dictionary: number, layOut: () => void): Cells {
  // A getter may run a query of its own, while half a piece lies here.
  const interrupted = isBusy && { user, cells: copyOfDesk() };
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
    } else isBusy = false;
  }
}
