/** From an address operand to a checked index into memory, for every lane. */
import { KernelFault } from './fault';
import { ALL_LANES, LANES, lowestLane } from './lanes';
import {
  ADDRESS_HIGH,
  type Allocation,
  CLUSTER_RANK_SHIFT,
  GLOBAL_START,
  LOCAL_WINDOW,
  SHARED_START,
  SHARED_WINDOW,
  WINDOW_BYTES,
} from './memory';
import type { Port } from './ports';
import type { Warp } from './warp';

/** Constants and kernel parameters are global memory here. */
export type AddressSpace = 'global' | 'shared' | 'local' | 'generic';

/** Threads' stacks are interleaved in pieces that hold any aligned access. */
const PIECE_BYTES = 16;
const OFFSET_BITS = (1 << CLUSTER_RANK_SHIFT) - 1;
const NOWHERE: Allocation = { name: '', start: 0, end: 0, elementBytes: 1 };

export function stackIndex(warp: Warp, lane: number, offset: number): number {
  return warp.stackStart + (offset & -PIECE_BYTES) * LANES + lane * PIECE_BYTES + (offset & (PIECE_BYTES - 1));
}

function placeIn({ name, start, end, elementBytes }: Allocation, address: number): string {
  const unit = elementBytes === 1 ? 'byte' : 'element';
  const position = Math.floor((address - start) / elementBytes);
  return `${unit} ${position} of ${name}, which has ${(end - start) / elementBytes}`;
}

/** One lane's access, checked in full. Whole warps go through `Locator`, which comes here only in doubt. */
export class LaneAccess {
  /** `verb` is for diagnoses: "reads". */
  constructor(
    readonly space: AddressSpace,
    private readonly verb: string,
  ) {}

  index(warp: Warp, lane: number, low: number, high: number, bytes: number, alignment: number): number {
    let space = this.space;
    let offset = low;
    if (space === 'generic') {
      const window = high === ADDRESS_HIGH ? low & -WINDOW_BYTES : 0;
      space = window === SHARED_WINDOW ? 'shared' : window === LOCAL_WINDOW ? 'local' : 'global';
      if (space !== 'global') offset -= window;
    }
    const index = this[space](warp, lane, offset, high, bytes);
    if (index >= 0 && offset % alignment === 0) return index;
    const place = this.describe(warp, space, offset, high);
    const what = `${this.verb} ${bytes} ${bytes === 1 ? 'byte' : 'bytes'} at ${place}`;
    if (index < 0) throw new KernelFault('out-of-bounds', warp, lane, what);
    throw new KernelFault('misaligned-address', warp, lane, `${what}: the address is not a multiple of ${alignment}`);
  }

  private global(warp: Warp, _lane: number, address: number, high: number, bytes: number): number {
    const { start, end } = warp.memory.nearest(address);
    return high === ADDRESS_HIGH && address >= start && address + bytes <= end ? address : -1;
  }

  private shared({ block }: Warp, _lane: number, address: number, _high: number, bytes: number): number {
    const rank = address >>> CLUSTER_RANK_SHIFT;
    const owner = rank === 0 ? block : block.cluster.blocks.at(rank - 1);
    const offset = address & OFFSET_BITS;
    return owner && offset >= SHARED_START && offset + bytes <= owner.sharedEnd ? owner.sharedStart + offset : -1;
  }

  private local(warp: Warp, lane: number, offset: number, _high: number, bytes: number): number {
    return offset >= 0 && offset + bytes <= warp.stackBytes ? stackIndex(warp, lane, offset) : -1;
  }

  private describe(warp: Warp, space: AddressSpace, low: number, high: number): string {
    if (space === 'local') return `byte ${low} of its local memory, which has ${warp.stackBytes}`;
    if (space === 'shared') return placeIn(warp.block.sharedVariableNear(low), low);
    const address = (high - ADDRESS_HIGH) * 2 ** 32 + (low >>> 0);
    if (Math.abs(high - ADDRESS_HIGH) <= 16 && (high !== ADDRESS_HIGH || address >= GLOBAL_START / 2))
      return placeIn(warp.memory.nearest(address), address);
    const hex = ((BigInt(high >>> 0) << 32n) | BigInt(low >>> 0)).toString(16);
    return `address 0x${hex}, ${high === 0 && low >>> 24 === 0 ? 'a null pointer' : 'which is in no buffer'}`;
  }
}

/** One memory operand of one instruction. */
export class Locator {
  private readonly lane: LaneAccess;
  private readonly baseWord: number;
  private readonly strideWords: number;
  /** Whether the address has a high word that must be right. */
  private readonly isWide: boolean;
  private last = NOWHERE;
  /** Adds each lane's own part to the addresses, for instructions that move a whole matrix. */
  spread: ((warp: Warp, addresses: Int32Array) => void) | undefined;
  /** Its place among the memory operands of its segment, where the recorder keeps the addresses. */
  slot = 0;

  constructor(
    readonly space: AddressSpace,
    verb: string,
    base: Port,
    private readonly offset: number,
    readonly bytes: number,
  ) {
    this.lane = new LaneAccess(space, verb);
    this.baseWord = base.offset >> 2;
    this.strideWords = base.stride >> 2;
    this.isWide = base.type === 'u64' && (space === 'global' || space === 'generic');
  }

  /** Records every lane's address, and leaves the indices of the lanes of `mask` in `warp.located`. */
  locate(warp: Warp, mask: number): void {
    const { baseWord, strideWords, offset, bytes } = this;
    const addresses = warp.recorder.addresses(this.slot);
    const words = warp.registers.s32;
    for (let lane = 0; lane < LANES; lane++) addresses[lane] = words[baseWord + lane * strideWords] + offset;
    this.spread?.(warp, addresses);
    if (mask === 0) return;
    let least = 0x7fffffff;
    let most = -1;
    let bits = 0;
    for (let lane = 0; lane < LANES; lane++) {
      if (mask !== ALL_LANES && ((mask >>> lane) & 1) === 0) continue;
      const address = addresses[lane];
      least = Math.min(least, address);
      most = Math.max(most, address);
      bits |= address;
    }
    const isPlain = (bits & (bytes - 1)) === 0 && (!this.isWide || this.highWordsAreRight(words, mask));
    if (!isPlain || !this.locateRange(warp, addresses, least, most + bytes)) this.locateEach(warp, mask, addresses);
  }

  /** The index of one lane's access of a size that is known only now. */
  locateOne(warp: Warp, lane: number, bytes: number): number {
    const low = (warp.registers.s32[this.baseWord + lane * this.strideWords] + this.offset) | 0;
    return this.lane.index(warp, lane, low, this.highWord(warp, lane, low), bytes, this.bytes);
  }

  private highWordsAreRight(words: Int32Array, mask: number): boolean {
    const { baseWord, strideWords } = this;
    let wrong = 0;
    for (let lane = 0; lane < LANES; lane++)
      if (words[baseWord + 1 + lane * strideWords] !== ADDRESS_HIGH) wrong |= 1 << lane;
    return (wrong & mask) === 0;
  }

  /** The usual case, in which all lanes fall in one allocation. */
  private locateRange(warp: Warp, addresses: Int32Array, start: number, end: number): boolean {
    const { space } = this;
    const { block, indices } = warp;
    const isGeneric = space === 'generic';
    if (space === 'global' || (isGeneric && start >= GLOBAL_START)) {
      if (start < this.last.start || end > this.last.end) this.last = warp.memory.nearest(start);
      warp.located = addresses;
      return start >= this.last.start && end <= this.last.end;
    }
    warp.located = indices;
    if (space === 'shared' || (isGeneric && start < LOCAL_WINDOW)) {
      const window = isGeneric ? SHARED_WINDOW : 0;
      const shift = block.sharedStart - window;
      for (let lane = 0; lane < LANES; lane++) indices[lane] = addresses[lane] + shift;
      return start >= window + SHARED_START && end <= window + block.sharedEnd;
    }
    const window = isGeneric ? LOCAL_WINDOW : 0;
    for (let lane = 0; lane < LANES; lane++) indices[lane] = stackIndex(warp, lane, addresses[lane] - window);
    return start >= window && end <= window + warp.stackBytes;
  }

  private locateEach(warp: Warp, mask: number, addresses: Int32Array): void {
    warp.located = warp.indices;
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const low = addresses[lane];
      warp.indices[lane] = this.lane.index(warp, lane, low, this.highWord(warp, lane, low), this.bytes, this.bytes);
    }
  }

  /** Of the base plus the offset, given the low word of that sum. */
  private highWord({ registers }: Warp, lane: number, low: number): number {
    if (!this.isWide) return ADDRESS_HIGH;
    const at = this.baseWord + lane * this.strideWords;
    return registers.s32[at + 1] + Math.round((registers.u32[at] + this.offset - (low >>> 0)) / 2 ** 32);
  }
}
