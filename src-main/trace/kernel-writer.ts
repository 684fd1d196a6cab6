import { type ChunkStore, putChunk } from './chunks';
import { CHUNK_WORDS, SEGMENT_ENTRY_WORDS } from './layout';
import type { KernelHeader, KernelTrace, StaticInstruction } from './model';
import { PatternTable } from './pattern-table';
import { type SegmentSink, WarpWriter } from './warp-writer';
import { WordBuffer } from './word-buffer';

/** Pages are small so that a simulation can start beside the parser. A page is also ended after this many chunks. */
const PAGE_WORDS = 16 * 1024;
const PAGE_CHUNKS = 32;
/** With warps interleaved, none is known to have ended. Past these limits, all open streams are cut. */
const MAX_OPEN_WARPS = 100_000;
const MAX_OPEN_WORDS = 16 * 1024 * 1024;
const CALLS_BETWEEN_CHECKS = 256 * 1024;
export const MAX_WARPS_PER_BLOCK = 64;

/**
 * Packs one kernel. Ask `warp` for a warp's writer and append to it; warps may interleave freely. Call `endBlocks`
 * whenever every block begun so far is complete, which keeps memory flat, and `finish` at the end.
 */
export class KernelWriter implements SegmentSink {
  readonly trace: KernelTrace;
  private readonly patterns = new PatternTable();
  private readonly open = new Map<number, WarpWriter>();
  private readonly spare: WarpWriter[] = [];
  private readonly chunk = new WordBuffer(1024);
  private readonly page = new WordBuffer(256);
  /** Index entries of the blocks that are not yet ended, and the block of each. */
  private readonly segments = new WordBuffer(256);
  private segmentBlocks: number[] = [];
  private chunksAtLastPage = 0;
  private calls = 0;

  constructor(
    header: KernelHeader,
    private readonly store: ChunkStore,
    /** Called when more blocks have become readable. */
    private readonly onPage?: (trace: KernelTrace) => void,
  ) {
    this.trace = {
      header,
      instructions: [],
      patterns: this.patterns.patterns,
      chunks: [],
      indexPages: [],
      blockCount: 0,
    };
  }

  /** Adds an instruction to the static table and returns its index. */
  define(instruction: StaticInstruction): number {
    return this.trace.instructions.push(instruction) - 1;
  }

  /**
   * The writer of a warp; `block` is the linear id, with x fastest. Up to `MAX_WARPS_PER_BLOCK` writers of one block
   * may be held until `endBlocks`. Where blocks interleave, ask again for each record.
   */
  warp(block: number, warp: number): WarpWriter {
    if (++this.calls % CALLS_BETWEEN_CHECKS === 0 || this.open.size >= MAX_OPEN_WARPS) this.limitOpenWarps();
    const key = block * MAX_WARPS_PER_BLOCK + warp;
    let writer = this.open.get(key);
    if (!writer) {
      writer = this.spare.pop() ?? new WarpWriter(this, this.patterns);
      writer.block = block;
      writer.warp = warp;
      this.open.set(key, writer);
    }
    return writer;
  }

  takeSegment(writer: WarpWriter): void {
    if (writer.length === 0) return;
    if (this.chunk.length + writer.length > CHUNK_WORDS) this.endChunk();
    this.segments.push4(writer.warp, this.trace.chunks.length, this.chunk.length, writer.length);
    this.segmentBlocks.push(writer.block);
    this.chunk.append(writer.words, 0, writer.length);
    writer.length = 0;
  }

  endBlocks(): void {
    this.closeWarps();
    this.calls = 0;
    const blocks = this.segmentBlocks;
    const { words } = this.segments;
    const order = blocks.map((_, position) => position);
    order.sort((a, b) => blocks[a] - blocks[b] || words[a * SEGMENT_ENTRY_WORDS] - words[b * SEGMENT_ENTRY_WORDS]);
    for (let first = 0, end = 0; first < order.length; first = end) {
      while (end < order.length && blocks[order[end]] === blocks[order[first]]) end++;
      this.beginBlockEntry(blocks[order[first]], end - first);
      for (let i = first; i < end; i++) this.page.append(words, order[i] * SEGMENT_ENTRY_WORDS, SEGMENT_ENTRY_WORDS);
      if (this.page.length >= PAGE_WORDS || this.trace.chunks.length >= this.chunksAtLastPage + PAGE_CHUNKS)
        this.endPage();
    }
    this.segments.length = 0;
    this.segmentBlocks = [];
  }

  finish(): KernelTrace {
    this.endBlocks();
    this.endPage();
    return this.trace;
  }

  private beginBlockEntry(block: number, segmentCount: number): void {
    const [width, height] = this.trace.header.grid;
    const row = Math.floor(block / width);
    this.page.push4(block % width, row % height, Math.floor(row / height), segmentCount);
    this.trace.blockCount++;
  }

  private limitOpenWarps(): void {
    let words = 0;
    for (const writer of this.open.values()) words += writer.length;
    if (words > MAX_OPEN_WORDS || this.open.size >= MAX_OPEN_WARPS) this.closeWarps();
  }

  private closeWarps(): void {
    for (const writer of this.open.values()) {
      this.takeSegment(writer);
      if (this.spare.length < MAX_WARPS_PER_BLOCK) this.spare.push(writer);
    }
    this.open.clear();
  }

  private endChunk(): void {
    if (this.chunk.length === 0) return;
    this.trace.chunks.push(putChunk(this.store, this.chunk.contents()));
    this.chunk.length = 0;
  }

  private endPage(): void {
    if (this.page.length === 0) return;
    this.endChunk();
    this.trace.indexPages.push(this.trace.chunks.push(putChunk(this.store, this.page.contents())) - 1);
    this.page.length = 0;
    this.chunksAtLastPage = this.trace.chunks.length;
    this.onPage?.(this.trace);
  }
}
