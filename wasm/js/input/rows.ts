// Hands rows to wasm a piece at a time. One source serves all of a live input's calls.
import type { Engine } from '../engine.js';
import { fault } from '../faults.js';
import { pack } from '../texts.js';
import type { Batches } from './batches.js';
import { desk, isDeskOf, useDesk, type Cells } from './desk.js';
import { Dictionary } from './dictionary.js';
import { NO_HOST_TYPE } from './host-type.js';
import { putObjects } from './objects.js';
import { Sheet } from './sheet.js';
import { Source } from './source.js';
import { putVectors } from './vectors.js';

export type Rows = unknown[] | Batches;

/** A piece fits the processor's cache. */
export const PIECE_ROWS = 2048;
const NO_ROWS: Rows = [];
const TOO_MUCH_TEXT = 'has more text than the limit of 32 MB';

const enum Flag {
  LastPiece = 1,
  NewNames = 2,
  NewTexts = 4,
  NewDictionary = 8,
  HasFlaws = 16,
  HasWarnings = 32,
  Bits = 6,
}

export class RowSource extends Source {
  readonly isRows = true;
  readonly canRewind: boolean = true;
  /** How many of the input's rows came before those in hand. */
  skipped = 0;
  readonly #sheet: Sheet = new Sheet(this);
  #rows = NO_ROWS;
  /** The first row of the piece on the sheet. Rows that are one piece are read only once. */
  #loaded = -1;
  #pieceRows = PIECE_ROWS;
  #cells: Cells = desk;
  #sentWidth = 0;
  #isNewDictionary = false;

  constructor(
    engine: Engine,
    input: string,
    readonly rejectBadRows: boolean,
  ) {
    super(engine, input);
  }

  use(rows: Rows): this {
    this.#rows = rows;
    this.size = rows.length;
    this.#loaded = -1;
    this.#pieceRows = PIECE_ROWS;
    this.#sheet.width = 0;
    this.warnings = '';
    return this;
  }

  override close(): void {
    this.#rows = NO_ROWS;
  }

  load(start: number): number {
    const sheet = this.#sheet;
    try {
      if (start !== this.#loaded || !isDeskOf(sheet.dictionary.number)) this.#fill(start);
    } catch (error) {
      return this.fail(error);
    }
    this.taken += sheet.length;
    const isNewDictionary = this.#isNewDictionary;
    this.#isNewDictionary = false;
    return (
      (sheet.length << Flag.Bits) |
      (start + sheet.length === this.size ? Flag.LastPiece : 0) |
      (sheet.isRenamed || sheet.width !== this.#sentWidth ? Flag.NewNames : 0) |
      (sheet.dictionary.unsent ? Flag.NewTexts : 0) |
      (sheet.flaws ? Flag.HasFlaws : 0) |
      (this.warnings ? Flag.HasWarnings : 0) |
      (isNewDictionary ? Flag.NewDictionary : 0)
    );
  }

  #fill(start: number): void {
    const sheet = this.#sheet;
    this.#loaded = -1;
    // Again with fewer rows, if they turn out to have more fields or text than there is room for.
    do {
      this.#layOut(() => this.#putRows(start - this.skipped));
      if (!sheet.dictionary.isOverfull) continue;
      if (sheet.length > 1) this.#pieceRows = Math.ceil(sheet.length / 8);
      else if (this.rejectBadRows) this.#layOut(() => this.#putOversizedRow());
      else throw tooMuchText(this.input, start);
    } while (sheet.dictionary.isOverfull || sheet.length > sheet.mostRows);
    this.#loaded = start;
  }

  #layOut(put: () => void): void {
    const sheet = this.#sheet;
    if (sheet.dictionary.isFull) {
      sheet.dictionary = new Dictionary();
      this.#isNewDictionary = true;
    }
    this.#cells = useDesk(sheet.dictionary.number, put);
  }

  #putRows(first: number): void {
    const [sheet, rows] = [this.#sheet, this.#rows];
    const most = Math.min(this.#pieceRows, sheet.mostRows);
    if (Array.isArray(rows)) {
      sheet.begin(Math.min(most, rows.length - first));
      putObjects(sheet, rows, first, this);
    } else {
      const [batch, offset] = rows.find(first);
      sheet.begin(Math.min(most, batch.length - offset));
      putVectors(sheet, batch, offset);
    }
  }

  #putOversizedRow(): void {
    this.#sheet.begin(1);
    this.#sheet.flaws = pack(['0', TOO_MUCH_TEXT]);
    this.#pieceRows = PIECE_ROWS;
  }

  takeNames(): string {
    this.#sheet.isRenamed = false;
    this.#sentWidth = this.#sheet.width;
    return pack(this.#sheet.names.slice(0, this.#sentWidth));
  }

  hostTypes(): Uint8Array {
    const { hostTypes, width } = this.#sheet;
    const bytes = new Uint8Array(3 * width);
    for (let field = 0; field < width; field++)
      bytes.set(hostTypes[field] ?? NO_HOST_TYPE, 3 * field);
    return bytes;
  }

  takeTexts(): string {
    const { dictionary } = this.#sheet;
    const { unsent } = dictionary;
    dictionary.unsent = '';
    return unsent;
  }

  flaws(): string {
    return this.#sheet.flaws;
  }

  copyTo(values: number, kinds: number): void {
    this.#sheet.copy(this.#cells, this.engine.doubles, values >>> 3, this.engine.bytes, kinds);
  }
}

function tooMuchText(input: string, row: number) {
  const message = `Row ${row + 1} of input ${input} ${TOO_MUCH_TEXT}.`;
  return fault('limit', message, { hint: 'Leave out what the script does not read.', input });
}
