/**
 * The device's memory, in one buffer. A generic address is `ADDRESS_HIGH` over a 32-bit word, and for global memory
 * that word is the index into the buffer. Shared memory and stacks lie in the same buffer, so an access to any space
 * becomes an index and the rest is the same for all.
 */
import { InputError } from '../../../src-shared/diagnostic';
import { alignUp } from '../syntax/types';
import { Views } from './views';

export const ADDRESS_HIGH = 0x7f00;
export const WINDOW_BYTES = 1 << 24;
export const SHARED_WINDOW = WINDOW_BYTES;
export const LOCAL_WINDOW = 2 * WINDOW_BYTES;
export const GLOBAL_START = 4 * WINDOW_BYTES;
/** The card keeps the first KiB of a block's shared memory for itself. */
export const SHARED_START = 0x400;
/** Above the offset, a shared address holds 0 for the block's own memory, or 1 + the rank of a block in the cluster. */
export const CLUSTER_RANK_SHIFT = 18;

/** Indices must stay positive 32-bit numbers. */
const MAX_BYTES = 2 ** 31 - 8;
/** Untouched pages cost nothing, so there is room to start with for gaps, variables and stacks. */
const HEADROOM_BYTES = 128 << 20;
const ALIGNMENT_BYTES = 256;

export function genericAddress(low: number): number {
  return ADDRESS_HIGH * 2 ** 32 + low;
}

export interface Allocation {
  /** As a diagnosis names it: `buffer a`. */
  name: string;
  start: number;
  end: number;
  elementBytes: number;
}

export class Memory {
  views: Views;
  /** In order of address. */
  private readonly allocations: Allocation[] = [];
  /** Everything below is in use. Lowering it frees what `reserve` gave since. */
  top = GLOBAL_START;

  constructor(expectedBytes: number) {
    this.views = new Views(Math.min(GLOBAL_START + expectedBytes + HEADROOM_BYTES, MAX_BYTES));
  }

  /** Global memory, followed by a gap in which a stray access is caught. */
  allocate(name: string, sizeBytes: number, elementBytes: number, gapBytes: number): Allocation {
    const start = this.reserve(sizeBytes + gapBytes);
    const allocation = { name, start, end: start + sizeBytes, elementBytes };
    this.allocations.push(allocation);
    return allocation;
  }

  /** Space that no global address reaches. */
  reserve(sizeBytes: number): number {
    const start = this.top;
    const end = alignUp(start + sizeBytes, ALIGNMENT_BYTES);
    if (end > MAX_BYTES) throw new InputError('the buffers, variables and stacks need more than the limit of 2 GiB');
    const old = this.views.u8;
    if (end > old.length) {
      this.views = new Views(Math.min(Math.max(end, 2 * old.length), MAX_BYTES));
      this.views.u8.set(old.subarray(GLOBAL_START, start), GLOBAL_START);
    }
    this.top = end;
    return start;
  }

  /** The allocation that holds the address or, failing that, the nearest. */
  nearest(address: number): Allocation {
    const { allocations } = this;
    let [low, high] = [0, allocations.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (address - allocations[middle].end < allocations[middle + 1].start - address - 1) high = middle;
      else low = middle + 1;
    }
    return allocations[low];
  }

  bytes({ start, end }: Allocation): Uint8Array {
    return this.views.u8.subarray(start, end);
  }
}
