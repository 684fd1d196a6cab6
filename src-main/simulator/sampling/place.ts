import { popcount } from '../../trace/bits';
import type { BlockFeed } from '../supply/block-feed';
import type { ResidentBlock } from '../tenancy';
import type { SampledLaunch } from './sampled-launch';
import type { Window } from './window';

/** A block is run for at least this many instructions a warp at a time. */
const LEAST_TURN_INSTRUCTIONS = 32;

/** A launch that is about to be skipped through, and the window that has just ended. */
export interface Measured {
  sampled: SampledLaunch;
  window: Window;
  /** Where its blocks are equally long, this many of their instructions are left to be timed at the launch's end. */
  tailInstructions: number;
  /** The stretch ends once this many of its blocks have been started. */
  untilBlock: number;
}

/** One resident block's room on an SM, while nothing is timed. It goes through the rest of that block, and into later ones. */
export class Place {
  instructionsPerCycle = 0;
  /** Instructions that it has run ahead of its rate, as blocks stop only where they can be cut. */
  lead = 0;
  isEmpty: boolean;

  constructor(
    readonly owner: Measured,
    private readonly block: ResidentBlock,
  ) {
    const { supply } = owner.sampled.launch;
    this.isEmpty = this.feed.source.ended && supply.taken >= supply.blockCount;
  }

  get feed(): BlockFeed {
    return this.block.successor ?? this.block.feed;
  }

  /** Cycles until its block has run all but the tail; without end where that is not the launch's, or not known. */
  get cyclesToTail(): number {
    const { supply } = this.owner.sampled.launch;
    if (supply.taken < supply.blockCount || !supply.lengths.areEqual || this.feed.source.ended) return Infinity;
    const left = supply.lengths.mean - this.owner.tailInstructions - this.feed.instructions;
    return this.instructionsPerCycle > 0 ? left / this.instructionsPerCycle : Infinity;
  }

  /** Returns the instructions run. */
  advance(cycles: number, warms: boolean): number {
    const { launch, warmer } = this.owner.sampled;
    const due = this.instructionsPerCycle * cycles - this.lead;
    let total = 0;
    for (let feed; total < due && (feed = this.runningFeed());) {
      const each = Math.max(LEAST_TURN_INSTRUCTIONS, Math.ceil((due - total) / popcount(feed.source.liveWarps)));
      const ran = feed.passOver(each, warms ? warmer.of(feed.number, this.block.tenancy.sm) : undefined);
      if (feed.source.ended) launch.supply.lengths.note(feed.instructions);
      else if (ran === 0) break;
      total += ran;
    }
    this.lead = Math.max(0, total - due);
    return total;
  }

  /** The source takes what was recorded for warming to be on its way to the SM. A skip tells it otherwise. */
  endWarming(): void {
    const { operations } = this.owner.sampled.launch.program;
    if (!this.feed.source.ended && operations.some(({ kind }) => kind === 'awaitMbarrier')) this.feed.passOver(1);
  }

  private runningFeed(): BlockFeed | undefined {
    const { block } = this;
    if (!this.feed.source.ended) return this.feed;
    // Another block's wait can have made a successor record, and those records are still to be timed.
    if (block.successor && !block.successor.isSpent) return undefined;
    const next = this.owner.sampled.launch.supply.next();
    this.isEmpty = !next;
    block.successor = next ?? block.successor;
    return next && this.runningFeed();
  }
}
