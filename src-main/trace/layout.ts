/**
 * The packed trace, in little-endian 32-bit words.
 *
 * A warp's stream is a sequence of records:
 *
 *     head [mask] [addresses]        head = static index << 5 | address form << 2 | mask form
 *
 * It is cut, between records, into segments, and segments are packed into chunks, which are compressed and stored by
 * content. A reader holds one segment for each resident warp, so its memory does not depend on the trace's length.
 *
 * The block index says where the segments are. It is paged into chunks too, each page holding whole entries:
 *
 *     x y z segmentCount (warp chunk offset words)*        segments in order of warp, then of execution
 */
import { popcount } from './bits';

export const MASK_FULL = 0;
export const MASK_EMPTY = 1;
/** The mask follows the head. */
export const MASK_EXPLICIT = 2;
export const MASK_FORM_BITS = 3;

/** Addresses belong to the active lanes in ascending order. */
export const ADDRESS_NONE = 0;
/** low high stride */
export const ADDRESS_STRIDED = 1;
/** low high, then for each further lane its signed distance from the one before */
export const ADDRESS_DELTAS = 2;
/** (low high) for each lane */
export const ADDRESS_LISTED = 3;
/** A bulk copy, whatever the mask: mbarrier bytes count (low high)* */
export const ADDRESS_BULK = 4;
/** low high pattern: the deltas are in the kernel's table of patterns, as tiled kernels repeat them in every warp */
export const ADDRESS_PATTERN = 5;
/**
 * An executed arrival at an mbarrier, or a wait that succeeded: mbarrier phase contributions. An arrival names the phase
 * that it contributes to. A wait names the phase that it saw complete, and how many of the block's records since the
 * last gap contribute to it. Another block's mbarrier is 0.
 */
export const ADDRESS_PHASE = 6;
export const ADDRESS_FORM_SHIFT = 2;
export const ADDRESS_FORM_BITS = 7;

export const INDEX_SHIFT = 5;

export const SEGMENT_WORDS = 8 * 1024;
export const CHUNK_WORDS = 32 * 1024;
export const MAX_BULK_ADDRESSES = 4000;
export const BLOCK_ENTRY_WORDS = 4;
export const SEGMENT_ENTRY_WORDS = 4;

/** Phases are numbered round and round, and no two of an mbarrier that are under way have one number. */
export const PHASE_BITS = 0x3fff;

/** The `mbarrier` word of an executed bulk copy, which holds the phase too. That of a traced copy is not negative. */
export function phasedBarrier(address: i32, phase: i32): i32 {
  return (1 << 31) | ((phase & PHASE_BITS) << 17) | (address >> 3);
}

export function addressOfPhased(word: i32): i32 {
  return (word & 0x1ffff) << 3;
}

export function phaseOfPhased(word: i32): i32 {
  return (word >> 17) & PHASE_BITS;
}

/** The shared and local windows of the generic address space. */
const WINDOW_BYTES = 16 * 1024 * 1024;

/** A `base` of 0 is not known. */
export function isInWindow(address: f64, base: f64): boolean {
  return base > 0 && address >= base && address < base + WINDOW_BYTES;
}

/** The words taken by the addresses that start at `words[at]`. */
export function addressWords(form: i32, mask: i32, words: Int32Array, at: i32): i32 {
  if (form === ADDRESS_NONE) return 0;
  if (form === ADDRESS_STRIDED || form === ADDRESS_PATTERN || form === ADDRESS_PHASE) return 3;
  if (form === ADDRESS_DELTAS) return popcount(mask) + 1;
  return form === ADDRESS_LISTED ? 2 * popcount(mask) : 3 + 2 * words[at + 2];
}
