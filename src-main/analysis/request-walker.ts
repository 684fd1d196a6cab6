import { InputError } from '../../src-shared/diagnostic';
import type { Dim3 } from '../../src-shared/kernel';
import type { ChunkStore } from '../trace/chunks';
import { KernelReader } from '../trace/kernel-reader';
import {
  ADDRESS_BULK,
  ADDRESS_FORM_BITS,
  ADDRESS_FORM_SHIFT,
  ADDRESS_NONE,
  BLOCK_ENTRY_WORDS,
  MASK_EXPLICIT,
  SEGMENT_ENTRY_WORDS,
} from '../trace/layout';
import { type MemoryAccess, memoryAccessOf, spaceOf } from '../trace/memory-access';
import type { RunTrace } from '../trace/model';
import { NO_WORDS, RecordCursor } from '../trace/record-cursor';

/** Where a segment is in a trace's block index, and the time of its first request. */
export interface Bookmark {
  kernelIndex: number;
  pageNumber: number;
  blockAt: number;
  entry: number;
  time: number;
}

/** The launches to analyse: one, or all. */
export function selectLaunches(trace: RunTrace, kernelIndex: number | undefined): number[] {
  if (kernelIndex === undefined) return [...trace.kernels.keys()];
  if (!trace.kernels[kernelIndex]) throw new InputError(`the trace has no launch ${kernelIndex + 1}`);
  return [kernelIndex];
}

const ACCESS_BY_OPCODE = new Map<string, MemoryAccess | undefined>();

/** `memoryAccessOf`, remembered: a run of many launches asks for the same opcodes in each. */
export function accessOf(opcode: string): MemoryAccess | undefined {
  if (!ACCESS_BY_OPCODE.has(opcode)) ACCESS_BY_OPCODE.set(opcode, memoryAccessOf(opcode));
  return ACCESS_BY_OPCODE.get(opcode);
}

/** A record whose head has none of these bits is that one word, as most are. */
const HAS_MORE_WORDS = (ADDRESS_FORM_BITS << ADDRESS_FORM_SHIFT) | MASK_EXPLICIT;

const NO_ACCESS: MemoryAccess = { space: 'global', operation: 'load', widthBytes: 0, laneMask: 0, matrix: false };

/**
 * Steps through the global-memory requests of one launch in trace order, a segment at a time. Unlike a `WarpCursor`
 * it can start from a bookmark, which is what makes a zoom cheap.
 */
export class RequestWalker extends RecordCursor {
  /** The current request's. */
  access = NO_ACCESS;
  time: number;
  /** Changes whenever another warp begins. */
  warpSerial = 0;
  private readonly reader: KernelReader;
  private readonly accesses: (MemoryAccess | undefined)[];
  private page: Int32Array = NO_WORDS;
  private pageNumber = -1;
  private blockAt = 0;
  private blockEnd = 0;
  private entry = -SEGMENT_ENTRY_WORDS;

  constructor(
    trace: RunTrace,
    store: ChunkStore,
    readonly kernelIndex: number,
    firstTime: number,
  ) {
    super();
    const kernel = trace.kernels[kernelIndex];
    this.reader = new KernelReader(kernel, store);
    this.patterns = kernel.patterns;
    this.accesses = kernel.instructions.map(({ opcode }) => accessOf(opcode));
    this.time = firstTime - 1;
  }

  get block(): Dim3 {
    return [this.page[this.blockAt], this.page[this.blockAt + 1], this.page[this.blockAt + 2]];
  }

  get warp(): number {
    return this.page[this.entry];
  }

  /** The position in `KernelTrace.chunks` of the current segment's chunk. */
  get chunkPosition(): number {
    return this.page[this.entry + 1];
  }

  /** Of the current segment, before any of it is read. */
  bookmark(): Bookmark {
    const { kernelIndex, pageNumber, blockAt, entry } = this;
    return { kernelIndex, pageNumber, blockAt, entry, time: this.time + 1 };
  }

  /** Makes the bookmarked segment the next. */
  seek({ pageNumber, blockAt, entry, time }: Bookmark): void {
    this.openPage(pageNumber);
    this.openBlock(blockAt);
    this.entry = entry - SEGMENT_ENTRY_WORDS;
    this.time = time - 1;
  }

  nextSegment(): boolean {
    const lastWarp = this.warp;
    this.entry += SEGMENT_ENTRY_WORDS;
    while (this.entry === this.blockEnd) {
      if (this.blockEnd === this.page.length) {
        if (this.pageNumber + 1 === this.reader.trace.indexPages.length) return false;
        this.openPage(this.pageNumber + 1);
      }
      this.openBlock(this.blockEnd);
    }
    if (this.warp !== lastWarp) this.warpSerial++;
    this.words = this.reader.chunk(this.chunkPosition);
    this.position = this.page[this.entry + 2];
    this.end = this.position + this.page[this.entry + 3];
    return true;
  }

  /** False at the end of the segment. Bulk copies are passed over: a trace does not tie them to lanes. */
  nextRequest(): boolean {
    const { words, end } = this;
    for (;;) {
      let at = this.position;
      while (at < end && (words[at] & HAS_MORE_WORDS) === 0) at++;
      this.position = at;
      if (at === end) return false;
      this.step();
      if (this.addressForm === ADDRESS_NONE || this.addressForm === ADDRESS_BULK || this.mask === 0) continue;
      const access = this.accesses[this.index];
      if (!access || spaceOf(access, this, this.reader.trace.header) !== 'global') continue;
      this.access = access;
      this.time++;
      return true;
    }
  }

  private openPage(pageNumber: number): void {
    this.page = this.reader.chunk(this.reader.trace.indexPages[pageNumber]);
    this.pageNumber = pageNumber;
    this.blockEnd = 0;
  }

  private openBlock(blockAt: number): void {
    this.blockAt = blockAt;
    this.entry = blockAt + BLOCK_ENTRY_WORDS;
    this.blockEnd = this.entry + this.page[blockAt + 3] * SEGMENT_ENTRY_WORDS;
    this.warpSerial++;
  }
}
