import type { BlockEntry, KernelReader } from './kernel-reader';
import {
  ADDRESS_FORM_BITS,
  ADDRESS_FORM_SHIFT,
  addressWords,
  INDEX_SHIFT,
  MASK_EXPLICIT,
  MASK_FORM_BITS,
  SEGMENT_ENTRY_WORDS,
  unpackAddresses,
} from './layout';
import { copyWords } from './word-buffer';

const NO_WORDS = new Int32Array(0);

/** Steps through the records of a run of words. After `step`, the fields describe the current one. */
export class RecordCursor {
  words: Int32Array = NO_WORDS;
  position = 0;
  end = 0;
  /** Of the kernel's static table. */
  index = 0;
  mask = 0;
  addressForm = 0;
  /** Where the addresses start in `words`. */
  addressAt = 0;

  step(): void {
    const { words } = this;
    let at = this.position;
    const head = words[at++];
    const maskForm = head & MASK_FORM_BITS;
    // MASK_FULL is 0 and MASK_EMPTY is 1.
    const mask = maskForm === MASK_EXPLICIT ? words[at++] : maskForm - 1;
    const form = (head >> ADDRESS_FORM_SHIFT) & ADDRESS_FORM_BITS;
    this.index = head >> INDEX_SHIFT;
    this.mask = mask;
    this.addressForm = form;
    this.addressAt = at;
    this.position = at + addressWords(form, mask, words, at);
  }

  /** Writes the active lanes' addresses into `into`, in ascending order of lane, and returns how many there are. */
  addresses(into: Float64Array): number {
    return unpackAddresses(this.addressForm, this.mask, this.words, this.addressAt, into);
  }
}

/** Reads one warp's stream, a segment at a time. A cursor can be opened again and again, and keeps its buffer. */
export class WarpCursor extends RecordCursor {
  /** The warp's number within its block. */
  warp = 0;
  private reader: KernelReader | undefined = undefined;
  private page: Int32Array = NO_WORDS;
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
    this.page = page;
    this.warp = page[entry];
    this.nextEntry = entry;
    this.endEntry = end;
    this.position = this.end = 0;
    return end;
  }

  /** Moves to the next record; false when the warp has no more. */
  next(): boolean {
    if (this.position === this.end && !this.loadSegment()) return false;
    this.step();
    return true;
  }

  /** The segment is copied, so that a slow warp does not keep a whole chunk alive. */
  private loadSegment(): boolean {
    const { page, nextEntry, reader } = this;
    if (!reader || nextEntry === this.endEntry) return false;
    const count = page[nextEntry + 3];
    if (this.words.length < count) this.words = new Int32Array(2 ** Math.ceil(Math.log2(count)));
    copyWords(reader.chunk(page[nextEntry + 1]), page[nextEntry + 2], this.words, 0, count);
    this.nextEntry = nextEntry + SEGMENT_ENTRY_WORDS;
    this.position = 0;
    this.end = count;
    return true;
  }
}
