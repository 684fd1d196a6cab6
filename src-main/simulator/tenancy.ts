import type { Tenancy as ChipTenancy } from './chip/core/tenancy';
import type { LaunchRun } from './launch-run';
import type { Handle } from './link/chip-link';
import type { BlockFeed } from './supply/block-feed';

/** What one launch has on one SM. */
export class Tenancy {
  /** The oldest first. */
  readonly blocks: ResidentBlock[] = [];
  readonly handle: Handle<ChipTenancy>;

  /** `residentBlocks` is by SM, and of all launches. */
  constructor(
    readonly launch: LaunchRun,
    readonly sm: number,
    private readonly residentBlocks: Int32Array,
  ) {
    this.handle = launch.onChip.calls.newTenancy(launch.onChip.launch, sm);
  }

  get blocksOnSm(): number {
    return this.residentBlocks[this.sm];
  }

  get issued(): number {
    return this.launch.onChip.calls.issuedIn(this.handle);
  }

  /** Cycles in which the SM held a warp of the launch. */
  get activeCycles(): number {
    return this.launch.onChip.calls.activeCycles(this.handle);
  }
}

export class ResidentBlock {
  /** Where sampling has skipped past this block's end: the block that has been started in its place since. */
  successor: BlockFeed | undefined = undefined;

  constructor(
    readonly tenancy: Tenancy,
    readonly feed: BlockFeed,
  ) {}

  get timedInstructions(): number {
    return this.tenancy.launch.onChip.calls.timedInstructions(this.feed.block);
  }

  warpCyclesUntil(cycle: number): number {
    return this.tenancy.launch.onChip.calls.warpCycles(this.feed.block, cycle);
  }
}
