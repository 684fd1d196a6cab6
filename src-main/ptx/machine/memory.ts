/** The two memories that compiled code works on: the device's global memory, and the machine's own. */
import { InputError } from '../../../src-shared/diagnostic';
import { reservingAddresses } from '../../runtime/address-space';
import type { Memories } from '../wasm/module-writer';
import { BUFFERS_START, GLOBAL_END, GLOBAL_START } from './addresses';
import { ALIGNMENT_BYTES, Allocator } from './allocator';
import { FIXED_BYTES, PAGE_ENTRY_BYTES, PAGE_SHIFT, PAGE_TABLE, QUAD_BYTES, QUAD_MASKS } from './layout';
import { Views } from './views';

/** No two allocations may touch one page, so each has a gap of at least this. */
export const LEAST_GAP_BYTES = 2 ** PAGE_SHIFT;
const WASM_PAGE_BYTES = 1 << 16;
/** Indices into the machine's memory must stay positive 32-bit numbers. */
const MACHINE_END = 2 ** 31 - WASM_PAGE_BYTES;
/** Growing takes milliseconds, and untouched pages cost nothing. */
const SPARE_BYTES = 64 << 20;

export interface Allocation {
  /** As a diagnosis names it: `buffer a`. */
  name: string;
  start: number;
  end: number;
  elementBytes: number;
}

export interface AllocationOptions {
  elementBytes?: number;
  alignBytes?: number;
  /** A stray access within this distance past the end is caught. */
  gapBytes?: number;
  /** It is for launches, and must not move the addresses of later buffers. */
  isApart?: boolean;
}

/** One of the two. Growing it voids its earlier views. */
class Growing {
  readonly memory: WebAssembly.Memory;
  views: Views;
  /** From here on, nothing has ever been written. */
  private untouched = 0;

  constructor(
    firstBytes: number,
    private readonly mostBytes: number,
    private readonly pages: (count: number) => number | bigint,
  ) {
    const [initial, maximum] = [firstBytes, mostBytes].map((bytes) => pages(Math.ceil(bytes / WASM_PAGE_BYTES)));
    const address = typeof initial === 'bigint' ? 'i64' : 'i32';
    const descriptor = { address, initial, maximum } as WebAssembly.MemoryDescriptor;
    this.memory = reservingAddresses(() => new WebAssembly.Memory(descriptor));
    this.views = new Views(this.memory.buffer);
  }

  /** Makes a range exist, filled with zeros. False if the host has no room for it. */
  clear(start: number, end: number): boolean {
    const { length } = this.views.u8;
    if (end > length) {
      const wanted = Math.min(Math.max(end + SPARE_BYTES, 1.25 * length), this.mostBytes);
      try {
        this.memory.grow(this.pages(Math.ceil((wanted - length) / WASM_PAGE_BYTES)) as number);
      } catch (error) {
        if (error instanceof RangeError) return false;
        throw error;
      }
      this.views = new Views(this.memory.buffer);
    }
    this.views.u8.fill(0, start, Math.min(end, this.untouched));
    if (start >= BUFFERS_START) this.untouched = Math.max(this.untouched, end);
    else this.views.u8.fill(0, start, end);
    return true;
  }
}

export class Memory {
  private readonly machineMemory = new Growing(FIXED_BYTES + SPARE_BYTES / 8, MACHINE_END, Number);
  private readonly globalMemory = new Growing(BUFFERS_START, GLOBAL_END, BigInt);
  readonly memories: Memories = { machine: this.machineMemory.memory, global: this.globalMemory.memory };
  private readonly reserved = new Allocator(FIXED_BYTES, MACHINE_END);
  private readonly apart = new Allocator(GLOBAL_START, BUFFERS_START);
  private readonly lasting: Allocator;
  /** In order of address. */
  private readonly allocations: Allocation[] = [];
  private readonly gaps = new Map<Allocation, number>();

  constructor(capacityBytes: number) {
    this.lasting = new Allocator(BUFFERS_START, Math.min(BUFFERS_START + capacityBytes, GLOBAL_END));
    for (let word = 0; word < 4 * QUAD_BYTES; word++)
      this.machine.s32[QUAD_MASKS / 4 + word] = -(((word >> 2) >> (word & 3)) & 1);
  }

  /** Any allocation may replace these two. */
  get machine(): Views {
    return this.machineMemory.views;
  }

  get global(): Views {
    return this.globalMemory.views;
  }

  get freeBytes(): number {
    return this.lasting.freeBytes;
  }

  /** Zeros in global memory. Undefined when there is no room. */
  allocate(name: string, sizeBytes: number, options: AllocationOptions = {}): Allocation | undefined {
    const { elementBytes = 1, alignBytes = 1, gapBytes = LEAST_GAP_BYTES } = options;
    const allocator = options.isApart ? this.apart : this.lasting;
    const start = allocator.take(sizeBytes + gapBytes, Math.max(alignBytes, ALIGNMENT_BYTES));
    if (start === undefined) return undefined;
    if (!this.globalMemory.clear(start, start + sizeBytes)) return void allocator.giveBack(start, sizeBytes + gapBytes);
    const allocation = { name, start, end: start + sizeBytes, elementBytes };
    this.allocations.splice(this.countBefore(start), 0, allocation);
    this.gaps.set(allocation, gapBytes);
    this.setPages(allocation, start, allocation.end);
    return allocation;
  }

  /** The same, for what the executor itself needs. */
  require(name: string, sizeBytes: number, options?: AllocationOptions): Allocation {
    const allocation = this.allocate(name, sizeBytes, options);
    if (!allocation) throw new InputError(`the device's memory has no room for ${name}`);
    return allocation;
  }

  free(allocation: Allocation): void {
    const { start, end } = allocation;
    this.allocations.splice(this.countBefore(start), 1);
    (start < BUFFERS_START ? this.apart : this.lasting).giveBack(start, end - start + (this.gaps.get(allocation) ?? 0));
    this.gaps.delete(allocation);
    this.setPages(allocation, 0, 0);
  }

  /** Zeros in the machine's memory. */
  reserve(sizeBytes: number): number {
    const start = this.reserved.take(sizeBytes);
    if (start === undefined || !this.machineMemory.clear(start, start + sizeBytes))
      throw new InputError(
        'the registers, shared memory and stacks of the running blocks need more than the limit of 2 GiB',
      );
    return start;
  }

  release(start: number, sizeBytes: number): void {
    this.reserved.giveBack(start, sizeBytes);
  }

  /** The allocation that holds the index or, failing that, the nearest. */
  nearest(index: number): Allocation | undefined {
    const count = this.countBefore(index + 1);
    const [before, after]: (Allocation | undefined)[] = [this.allocations[count - 1], this.allocations[count]];
    return before && (!after || index - before.end < after.start - index - 1) ? before : after;
  }

  bytes({ start, end }: Allocation): Uint8Array {
    return this.global.u8.subarray(start, end);
  }

  /** Of the allocations that start before the index. */
  private countBefore(index: number): number {
    let [low, high] = [0, this.allocations.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.allocations[middle].start < index) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private setPages(allocation: Allocation, start: number, end: number): void {
    const { u8, u64 } = this.machine;
    const entryOf = (page: number): number => PAGE_TABLE + page * PAGE_ENTRY_BYTES;
    const first = entryOf(Math.floor(allocation.start / LEAST_GAP_BYTES));
    const last = entryOf(Math.ceil(allocation.end / LEAST_GAP_BYTES));
    u64.set([BigInt(start), BigInt(end)], first / 8);
    for (let done = PAGE_ENTRY_BYTES; first + done < last; done *= 2)
      u8.copyWithin(first + done, first, Math.min(first + done, last - done));
  }
}
