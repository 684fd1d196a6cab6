import type { RecordSink, SourceBlock } from '../../trace/block-source';
import type { Block } from '../chip/core/block';
import type { ChipLaunch } from '../link/chip-launch';
import type { Handle } from '../link/chip-link';

/** Is shown records that will not be timed, and returns how many they are. */
export type Observer = (...stretch: Parameters<RecordSink['take']>) => number;

/** What the feeds of a launch have in common. */
export interface FeedSettings {
  readonly stretchInstructions: number;
  readonly onChip: ChipLaunch;
  passedOver: number;
}

/** One block between its source and an SM: the records that it has produced, until its warps have read them. */
export class BlockFeed implements RecordSink {
  /** Set by the supply, as the source needs this sink before it gives the block. */
  source!: SourceBlock;
  /** Warp instructions that the source has run. */
  instructions = 0;
  private hasGap = false;
  private made: Handle<Block> | undefined = undefined;
  private observer: Observer | undefined = undefined;

  constructor(
    private readonly supply: FeedSettings,
    /** In launch order. */
    readonly number: number,
  ) {}

  /** The chip's block, which has the queues. One that is passed over whole never needs it. */
  get block(): Handle<Block> {
    if (this.made !== undefined) return this.made;
    const { calls, launch } = this.supply.onChip;
    this.made = calls.newBlock(launch, this.number);
    if (this.hasGap) calls.noteGap(this.made);
    return this.made;
  }

  /** Whether nothing of it is left to time. */
  get isSpent(): boolean {
    return this.source.ended && this.queuedWarps === 0;
  }

  private get queuedWarps(): number {
    return this.made === undefined ? 0 : this.supply.onChip.calls.queuedWarps(this.made);
  }

  take(warp: number, words: Int32Array, from: number, to: number): void {
    if (from === to) return;
    this.instructions += this.observer
      ? this.observer(warp, words, from, to)
      : this.supply.onChip.queue(this.block, warp, words, from, to);
  }

  /** Gets the first records, and returns a bit for each warp that has any to come. */
  open(): number {
    if (this.queuedWarps === 0 && !this.source.ended) this.source.record(this.supply.stretchInstructions);
    return this.queuedWarps | this.source.liveWarps;
  }

  /** Gets more records for a warp that has read all of its own, if it has any to come. */
  refill(warp: number): void {
    const { source } = this;
    while (((source.liveWarps & ~this.queuedWarps) >>> warp) & 1) source.record(this.supply.stretchInstructions, warp);
  }

  /**
   * Runs on by about `instructions` for each warp that will not be timed, and returns how many ran. An `observer` is
   * shown their records.
   */
  passOver(instructions: number, observer?: Observer): number {
    const before = this.instructions;
    this.hasGap = true;
    if (this.made !== undefined) this.supply.onChip.calls.noteGap(this.made);
    if (observer) {
      this.observer = observer;
      this.source.record(instructions);
      this.observer = undefined;
    } else this.instructions += this.source.skip(instructions);
    this.supply.passedOver += this.instructions - before;
    return this.instructions - before;
  }
}
