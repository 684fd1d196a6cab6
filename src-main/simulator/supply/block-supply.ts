import { type BlockSource, pieceBlocksOf } from '../../trace/block-source';
import { volume } from '../../trace/model';
import type { ChipLaunch } from '../link/chip-launch';
import { BlockFeed } from './block-feed';
import { BlockLengths } from './block-lengths';

export const QUEUED_INSTRUCTIONS = 1e6;
const SHORTEST_STRETCH = 16;
const LONGEST_STRETCH = 16_384;

/** A launch's blocks, in order. */
export class BlockSupply {
  readonly blockCount: number;
  /** Blocks that have been started or skipped. */
  taken = 0;
  /** What a warp asks its block for at a time. */
  stretchInstructions = LONGEST_STRETCH;
  /** Warp instructions that were run and not timed. */
  passedOver = 0;
  readonly lengths = new BlockLengths();
  private hasRunOut = false;
  /** Started, and not yet given out. */
  private waiting: BlockFeed | undefined = undefined;

  constructor(
    readonly source: BlockSource,
    readonly onChip: ChipLaunch,
    private readonly residentWarps: number,
  ) {
    this.blockCount = volume(source.header.grid);
    this.limitQueues(QUEUED_INSTRUCTIONS);
  }

  /** All resident warps together are to hold about this many records that are not yet timed. Sampling cannot skip those. */
  limitQueues(instructions: number): void {
    const each = Math.max(SHORTEST_STRETCH, Math.ceil(instructions / this.residentWarps));
    this.stretchInstructions = Math.min(this.stretchInstructions, each);
  }

  get isEmpty(): boolean {
    return this.hasRunOut && !this.waiting;
  }

  /** The next block, which stays the next. */
  peek(): BlockFeed | undefined {
    if (this.waiting || this.hasRunOut) return this.waiting;
    const feed = new BlockFeed(this, this.taken);
    const block = this.source.nextBlock(feed);
    if (!block) this.hasRunOut = true;
    else {
      feed.source = block;
      this.waiting = feed;
      this.taken++;
    }
    return this.waiting;
  }

  next(): BlockFeed | undefined {
    const feed = this.peek();
    this.waiting = undefined;
    return feed;
  }

  skipBlocks(count: number, report: () => void): void {
    const piece = pieceBlocksOf(this.source);
    for (const until = this.taken + count; this.taken < until; report()) {
      const blocks = Math.min(until - this.taken, piece - (this.taken % piece));
      this.taken += blocks;
      this.passedOver += this.source.skipBlocks(blocks);
    }
  }
}
