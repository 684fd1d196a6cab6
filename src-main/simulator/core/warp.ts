import { WarpCursor } from '../../trace/warp-cursor';
import { NO_LINE, Operation } from '../decode/operation';
import { AsyncGroups } from './async-groups';
import type { Block } from './block';
import type { SubCore } from './sub-core';

/** Stands before a warp's first instruction. */
const START = new Operation();

/** A warp slot of an SM, and the place in the trace of the warp that is in it. */
export class Warp extends WarpCursor {
  /** The instruction that it issues next. */
  operation = START;
  /** Its position among its sub-core's warps, which are in order of age. */
  rank = 0;
  /** The first cycle that has not yet been charged to a stall reason. */
  chargedUntil = 0;
  codeLine = NO_LINE;
  /** When its last global load returns. A warp's loads return in order. */
  loadsDoneAt = 0;
  writesDoneAt = 0;
  /** When its accesses to shared memory have passed the banks. It cannot arrive at a barrier before. */
  sharedDoneAt = 0;
  /** When its instructions have all left the SM's pipes, which it must await before it gives up its slot. */
  drainedAt = 0;
  /** The mbarrier on which it last arrived. */
  mbarrier = 0;
  private copyGroups: AsyncGroups | undefined = undefined;
  private productGroups: AsyncGroups | undefined = undefined;

  constructor(
    /** Its number on the SM. */
    readonly slot: number,
    readonly subCore: SubCore,
    public block: Block,
  ) {
    super();
  }

  get copies(): AsyncGroups {
    return (this.copyGroups ??= new AsyncGroups());
  }

  get products(): AsyncGroups {
    return (this.productGroups ??= new AsyncGroups());
  }

  begin(block: Block, start: number): void {
    this.block = block;
    this.operation = START;
    this.chargedUntil = start;
    this.codeLine = NO_LINE;
    this.loadsDoneAt = this.writesDoneAt = this.sharedDoneAt = this.drainedAt = this.mbarrier = 0;
    this.copyGroups = this.productGroups = undefined;
  }
}
