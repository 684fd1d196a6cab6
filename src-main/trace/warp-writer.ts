import { lowestLane, popcount } from './bits';
import {
  ADDRESS_BULK,
  ADDRESS_DELTAS,
  ADDRESS_FORM_SHIFT,
  ADDRESS_LISTED,
  ADDRESS_NONE,
  ADDRESS_PATTERN,
  ADDRESS_PHASE,
  ADDRESS_STRIDED,
  INDEX_SHIFT,
  MASK_EMPTY,
  MASK_EXPLICIT,
  MASK_FULL,
  PHASE_BITS,
  SEGMENT_WORDS,
} from './layout';
import type { PatternTable } from './pattern-table';
import { WordBuffer } from './word-buffer';

/** Where a warp's full segments go. */
export interface SegmentSink {
  takeSegment(warp: WarpWriter): void;
}

const INITIAL_WORDS = 16;

/** Appends records to one warp's stream. `index` is always what `KernelWriter.define` returned. */
export class WarpWriter extends WordBuffer {
  /** The block's linear id, and the warp's number within it. */
  block = 0;
  warp = 0;
  /** What `addDeltas` or `addStrided` last wrote, for a caller that can tell when the same comes again. */
  lastForm = 0;
  lastShape = 0;

  constructor(
    private readonly sink: SegmentSink,
    private readonly patterns: PatternTable,
  ) {
    super(INITIAL_WORDS);
  }

  /** An instruction that accesses no memory. */
  add(index: number, mask: number): void {
    this.begin(index, mask, ADDRESS_NONE, 0);
  }

  /** Active lane number j accesses base + j × stride. */
  addStrided(index: number, mask: number, low: number, high: number, stride: number): void {
    this.addShaped(index, mask, low, high, ADDRESS_STRIDED, stride);
  }

  /** Addresses as a base and one word: a stride or a pattern's number, as `form` says. */
  addShaped(index: number, mask: number, low: number, high: number, form: number, shape: number): void {
    const at = this.begin(index, mask, form, 3);
    const { words } = this;
    words[at] = low;
    words[at + 1] = high;
    words[at + 2] = shape;
    this.lastForm = form;
    this.lastShape = shape;
  }

  /** `deltas[j]` leads from active lane number j to the next. */
  addDeltas(index: number, mask: number, low: number, high: number, deltas: Int32Array): void {
    const count = popcount(mask) - 1;
    let equal = 1;
    while (equal < count && deltas[equal] === deltas[0]) equal++;
    if (equal >= count) return this.addStrided(index, mask, low, high, count > 0 ? deltas[0] : 0);
    const pattern = this.patterns.find(deltas, count);
    if (pattern >= 0) return this.addShaped(index, mask, low, high, ADDRESS_PATTERN, pattern);
    this.lastForm = ADDRESS_DELTAS;
    const at = this.begin(index, mask, ADDRESS_DELTAS, count + 2);
    const { words } = this;
    words[at] = low;
    words[at + 1] = high;
    for (let j = 0; j < count; j++) words[at + 2 + j] = deltas[j];
  }

  /** The halves of each lane's address, indexed by lane. They are kept in the shortest form that loses nothing. */
  addLanes(index: number, mask: number, low: Int32Array | Uint32Array, high: Int32Array | Uint32Array): void {
    if (mask === 0) return this.add(index, 0);
    const first = lowestLane(mask);
    let count = 0;
    for (let rest = mask & (mask - 1), last = first; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const delta = ((high[lane] - high[last]) | 0) * 0x1_0000_0000 + ((low[lane] >>> 0) - (low[last] >>> 0));
      if ((delta | 0) !== delta) return this.addListed(index, mask, low, high);
      DELTAS[count++] = delta;
      last = lane;
    }
    this.addDeltas(index, mask, low[first], high[first], DELTAS);
  }

  /** A bulk (TMA) copy of `bytes` that signals `mbarrier`. `addresses` holds the low and high half of each piece. */
  addBulk(index: number, mask: number, mbarrier: number, bytes: number, addresses: Int32Array): void {
    const at = this.begin(index, mask, ADDRESS_BULK, 3 + addresses.length);
    const { words } = this;
    words[at] = mbarrier;
    words[at + 1] = bytes;
    words[at + 2] = addresses.length / 2;
    words.set(addresses, at + 3);
  }

  addPhase(index: number, mask: number, mbarrier: number, phase: number, contributions: number): void {
    const at = this.begin(index, mask, ADDRESS_PHASE, 3);
    const { words } = this;
    words[at] = mbarrier;
    words[at + 1] = phase & PHASE_BITS;
    words[at + 2] = contributions;
  }

  private addListed(index: number, mask: number, low: Int32Array | Uint32Array, high: Int32Array | Uint32Array): void {
    let at = this.begin(index, mask, ADDRESS_LISTED, 2 * popcount(mask));
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      this.words[at++] = low[lowestLane(rest)];
      this.words[at++] = high[lowestLane(rest)];
    }
  }

  /** Writes the head and mask, and returns where the record's `addressWords` go. */
  private begin(index: number, mask: number, form: number, addressWords: number): number {
    if (this.length + addressWords + 2 > this.words.length) this.makeRoom(addressWords + 2);
    const { words } = this;
    const head = (index << INDEX_SHIFT) | (form << ADDRESS_FORM_SHIFT);
    let at = this.length;
    if ((mask | 0) === -1) words[at++] = head | MASK_FULL;
    else if (mask === 0) words[at++] = head | MASK_EMPTY;
    else {
      words[at++] = head | MASK_EXPLICIT;
      words[at++] = mask;
    }
    this.length = at + addressWords;
    return at;
  }

  private makeRoom(count: number): void {
    if (this.length + count > SEGMENT_WORDS) this.sink.takeSegment(this);
    // Capacities stay powers of two, so every stream is cut at the same places whatever the buffer held before.
    if (this.length + count > this.words.length)
      this.reserve(2 ** Math.ceil(Math.log2(this.length + count)) - this.length);
  }
}

const DELTAS = new Int32Array(31);
