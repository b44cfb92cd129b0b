// Finds a row by position in a sequence of chunks, such as an Arrow column or a stream's batches.

export class ChunkList<Chunk extends { length: number }> {
  /** The rows in all of them. */
  length = 0;
  #chunks: Chunk[] = [];
  #starts: number[] = [];

  constructor(chunks: Iterable<Chunk> = []) {
    for (const chunk of chunks) this.push(chunk);
  }

  /** An empty chunk is kept only while there is no other, for its schema. */
  push(chunk: Chunk): void {
    if (!this.length) [this.#chunks, this.#starts] = [[], []];
    else if (!chunk.length) return;
    this.#chunks.push(chunk);
    this.#starts.push(this.length);
    this.length += chunk.length;
  }

  /** The chunk that has a row, and the row's position in it. There must be a chunk. */
  find(row: number): [chunk: Chunk, offset: number] {
    const at = this.#positionOf(row);
    return [this.#chunks[at]!, row - this.#starts[at]!];
  }

  /** Drops the chunks before the one that has `row`, and returns how many rows they had. */
  dropBefore(row: number): number {
    const at = this.#positionOf(row);
    const dropped = this.#starts[at]!;
    this.#chunks = this.#chunks.slice(at);
    this.#starts = this.#starts.slice(at).map(start => start - dropped);
    this.length -= dropped;
    return dropped;
  }

  #positionOf(row: number): number {
    let [low, high] = [0, this.#starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.#starts[middle]! <= row) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
