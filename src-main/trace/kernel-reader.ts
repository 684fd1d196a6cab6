import { type ChunkStore, getChunk } from './chunks';
import { BLOCK_ENTRY_WORDS, SEGMENT_ENTRY_WORDS } from './layout';
import type { KernelTrace } from './model';

/** A block's entry in the index. Its segments are the `SEGMENT_ENTRY_WORDS`-word entries from `start` to `end`. */
export interface BlockEntry {
  x: number;
  y: number;
  z: number;
  page: Int32Array;
  start: number;
  end: number;
}

/**
 * Decompressed chunks kept for neighbouring warps and later segments: 32 MB at most. The cache grows only while chunks
 * have to be loaded twice, as one that is kept for long is costly to collect.
 */
const CACHED_CHUNKS = { least: 8, most: 256 };

/** Walks a kernel's blocks in launch order, and loads chunks as its warps reach them. */
export class KernelReader {
  private readonly cache = new Map<number, Int32Array>();
  private capacity = CACHED_CHUNKS.least;
  private readonly loaded = new Set<number>();
  private page: Int32Array = new Int32Array(0);
  private position = 0;
  private pagesRead = 0;

  /** `awaitMore` is for a trace that is still being written: it blocks until `trace` has grown, or returns false. */
  constructor(
    readonly trace: KernelTrace,
    private readonly store: ChunkStore,
    private readonly awaitMore: () => boolean = () => false,
  ) {}

  nextBlock(): BlockEntry | undefined {
    if (this.position === this.page.length && !this.nextPage()) return undefined;
    const { page, position } = this;
    const start = position + BLOCK_ENTRY_WORDS;
    this.position = start + page[position + 3] * SEGMENT_ENTRY_WORDS;
    return { x: page[position], y: page[position + 1], z: page[position + 2], page, start, end: this.position };
  }

  chunk(position: number): Int32Array {
    let words = this.cache.get(position);
    if (!words) {
      words = getChunk(this.store, this.trace.chunks[position]);
      if (this.loaded.has(position)) this.capacity = Math.min(CACHED_CHUNKS.most, this.capacity + CACHED_CHUNKS.least);
      this.loaded.add(position);
      if (this.cache.size === this.capacity) this.cache.delete(this.cache.keys().next().value ?? 0);
      this.cache.set(position, words);
    }
    return words;
  }

  /** Lets go of the chunks that it has loaded. */
  release(): void {
    this.cache.clear();
    this.loaded.clear();
  }

  private nextPage(): boolean {
    while (this.pagesRead === this.trace.indexPages.length) if (!this.awaitMore()) return false;
    this.page = getChunk(this.store, this.trace.chunks[this.trace.indexPages[this.pagesRead++]]);
    this.position = 0;
    return true;
  }
}
