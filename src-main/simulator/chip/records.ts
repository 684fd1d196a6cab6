/** Records on their way from a block source to the warps. JavaScript writes them into the inbox, a stretch at a time. */
import { popcount } from '../../trace/bits';
import { ADDRESS_BULK, ADDRESS_PATTERN, ADDRESS_PHASE } from '../../trace/layout';
import { RecordCursor } from '../../trace/record-cursor';
import type { Launch } from './launch';

const WORD_BYTES = 4;
const LEAST_SIZE_CLASS = 4;
const SLAB_WORDS = 1 << 16;
/** The longest record but a bulk copy's. One that is cut short can then be read before it is refused. */
const SPARE_WORDS = 66;

export const MALFORMED = -1;

export let inbox = new Int32Array(0);
const cursor = new RecordCursor();

export function widenInbox(words: i32): void {
  inbox = new Int32Array(words + SPARE_WORDS);
}

/** The chip does not check its arrays' bounds, so a record must not lead beyond them. */
function isWellFormed(record: RecordCursor, launch: Launch): boolean {
  if (u32(record.index) >= u32(launch.operations.length) || record.addressForm > ADDRESS_PHASE) return false;
  if (record.addressForm === ADDRESS_BULK) return u32(inbox[record.addressAt + 2]) <= u32(inbox.length);
  if (record.addressForm !== ADDRESS_PATTERN) return true;
  const pattern = inbox[record.addressAt + 2];
  return u32(pattern) < u32(launch.patterns.length) && launch.patterns[pattern].length >= popcount(record.mask) - 1;
}

/** The records in the inbox's first `length` words, or `MALFORMED`. */
export function countInbox(launch: Launch, length: i32): i32 {
  let count = 0;
  cursor.words = inbox;
  for (cursor.position = 0; cursor.position < length; count++) {
    cursor.step();
    if (!isWellFormed(cursor, launch)) return MALFORMED;
  }
  return cursor.position === length ? count : MALFORMED;
}

/** Some records of one warp, in a piece of a slab. The piece's size is a power of two, whose exponent is its class. */
export class Stretch {
  length: i32 = 0;
  records: i32 = 0;
  nextSpare: Stretch | null = null;

  constructor(
    readonly slab: Int32Array,
    readonly start: i32,
    readonly sizeClass: i32,
  ) {}

  append(words: Int32Array, from: i32, length: i32, records: i32): void {
    const to = this.slab.dataStart + WORD_BYTES * (this.start + this.length);
    memory.copy(to, words.dataStart + WORD_BYTES * from, WORD_BYTES * length);
    this.length += length;
    this.records += records;
  }
}

/** By size class, the one that was last read first: it is still in the host's cache. */
const spares = new StaticArray<Stretch | null>(32);
let slab = new Int32Array(0);
let slabUsed = 0;

function emptyStretch(words: i32): Stretch {
  const sizeClass = max(LEAST_SIZE_CLASS, 32 - clz(words - 1));
  const spare = spares[sizeClass];
  if (spare) {
    spares[sizeClass] = spare.nextSpare;
    return spare;
  }
  const size = 1 << sizeClass;
  if (slabUsed + size + SPARE_WORDS > slab.length) {
    slab = new Int32Array(max(SLAB_WORDS, size) + SPARE_WORDS);
    slabUsed = 0;
  }
  slabUsed += size;
  return new Stretch(slab, slabUsed - size, sizeClass);
}

export function recycle(stretch: Stretch): void {
  stretch.length = stretch.records = 0;
  stretch.nextSpare = spares[stretch.sizeClass];
  spares[stretch.sizeClass] = stretch;
}

/** Returns a stretch that has the inbox's records after those of `queued`. */
export function withInbox(queued: Stretch | null, length: i32, records: i32): Stretch {
  const total = length + (queued ? queued.length : 0);
  const stretch = queued && total <= 1 << queued.sizeClass ? queued : emptyStretch(total);
  if (queued && queued !== stretch) {
    stretch.append(queued.slab, queued.start, queued.length, queued.records);
    recycle(queued);
  }
  stretch.append(inbox, 0, length, records);
  return stretch;
}
