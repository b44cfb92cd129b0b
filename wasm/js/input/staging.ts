// The staging buffer, in which every source lays out a batch of rows before it is copied into wasm.
//
// It is shared because a JIT compiler can omit most checks from loops over constant arrays.

export const STAGING_CELLS = 1 << 16;

export const staging = {
  kinds: new Uint8Array(STAGING_CELLS),
  values: new Float64Array(STAGING_CELLS),
};

export type Cells = Pick<typeof staging, 'kinds' | 'values'>;

const copyOfStaging = (): Cells => ({
  kinds: staging.kinds.slice(),
  values: staging.values.slice(),
});

/** The id of the dictionary whose codes are in the buffer. */
let owner = 0;
let isBusy = false;

export const isStagedBy = (dictionary: number) => owner === dictionary;

/** Runs `layOut`, which writes a batch to the buffer, and returns the arrays that hold that batch. */
export function withStaging(dictionary: number, layOut: () => void): Cells {
  // A getter may run a query of its own, while the buffer holds a partial batch.
  const interrupted = isBusy && { owner, cells: copyOfStaging() };
  owner = dictionary;
  isBusy = true;
  try {
    layOut();
    return interrupted ? copyOfStaging() : staging;
  } finally {
    if (interrupted) {
      staging.kinds.set(interrupted.cells.kinds);
      staging.values.set(interrupted.cells.values);
      owner = interrupted.owner;
    } else isBusy = false;
  }
}
