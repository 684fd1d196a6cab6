import type { BlockEntry, KernelReader } from './kernel-reader';
import { SEGMENT_ENTRY_WORDS } from './layout';
import { NO_WORDS, RecordCursor } from './record-cursor';
import { copyWords } from './word-buffer';

const SHORT_WARP_WORDS = 4096;

/** Reads one warp's stream, a segment at a time. A cursor can be opened again and again, and keeps its buffer. */
export class WarpCursor extends RecordCursor {
  /** The warp's number within its block. */
  warp = 0;
  /** Whether it copies all that it has in a chunk at once. That takes more memory, and spares loading the chunk again. */
  readsAhead = false;
  private reader: KernelReader | undefined = undefined;
  private page: Int32Array = NO_WORDS;
  private buffer: Int32Array = NO_WORDS;
  private nextEntry = 0;
  private endEntry = 0;

  /**
   * Opens the warp whose segments start at `entry` (`block.start` for the first), and returns where the next warp's
   * start. The block has no more warps when that is `block.end`.
   */
  open(reader: KernelReader, block: BlockEntry, entry: number): number {
    const { page } = block;
    let end = entry;
    while (end < block.end && page[end] === page[entry]) end += SEGMENT_ENTRY_WORDS;
    this.reader = reader;
    this.patterns = reader.trace.patterns;
    this.page = page;
    this.warp = page[entry];
    this.nextEntry = entry;
    this.endEntry = end;
    this.position = this.end = 0;
    return end;
  }

  get isAtEnd(): boolean {
    return this.position === this.end && this.nextEntry === this.endEntry;
  }

  /** Whether `step` has a record to go to. */
  hasMore(): boolean {
    return this.position < this.end || this.loadSegment();
  }

  /** Moves to the next record; false when the warp has no more. */
  next(): boolean {
    if (!this.hasMore()) return false;
    this.step();
    return true;
  }

  /** Many short warps share a chunk, and read it in place. Others copy, so that each keeps no whole chunk alive. */
  private loadSegment(): boolean {
    const { page, nextEntry, reader } = this;
    if (!reader || nextEntry === this.endEntry) return false;
    const chunk = reader.chunk(page[nextEntry + 1]);
    let count = 0;
    do {
      count += page[this.nextEntry + 3];
      this.nextEntry += SEGMENT_ENTRY_WORDS;
    } while (this.readsAhead && this.nextStartsAt(page[nextEntry + 1], page[nextEntry + 2] + count));
    if (this.end === 0 && this.nextEntry === this.endEntry && count <= SHORT_WARP_WORDS) {
      this.words = chunk;
      this.position = page[nextEntry + 2];
    } else {
      if (this.buffer.length < count) this.buffer = new Int32Array(2 ** Math.ceil(Math.log2(count)));
      copyWords(chunk, page[nextEntry + 2], this.buffer, 0, count);
      this.words = this.buffer;
      this.position = 0;
    }
    this.end = this.position + count;
    return true;
  }

  private nextStartsAt(chunk: number, offset: number): boolean {
    const { page, nextEntry } = this;
    return nextEntry < this.endEntry && page[nextEntry + 1] === chunk && page[nextEntry + 2] === offset;
  }
}
