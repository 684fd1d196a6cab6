import { WarpCursor } from '../../trace/warp-cursor';
import { NO_LINE, Operation } from '../decode/operation';
import { LONG_AGO } from '../time';
import { AsyncGroups } from './async-groups';
import type { Block } from './block';
import type { SubCore } from './sub-core';

/** Stands before a warp's first instruction. */
const START = new Operation();
const NO_SLOTS = new Int32Array(0);

/** A warp slot of an SM, and the place in the trace of the warp that is in it. */
export class Warp extends WarpCursor {
  /** The instruction that it issues next. */
  operation = START;
  /** For each slot, a cycle times 4 plus the value's origin. */
  scoreboard = NO_SLOTS;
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

  begin(block: Block, slotCount: number, start: number): void {
    if (this.scoreboard.length < slotCount) this.scoreboard = new Int32Array(slotCount);
    this.scoreboard.fill(LONG_AGO, 0, slotCount);
    this.block = block;
    this.operation = START;
    this.chargedUntil = start;
    this.codeLine = NO_LINE;
    this.loadsDoneAt = this.writesDoneAt = this.sharedDoneAt = this.drainedAt = this.mbarrier = 0;
    this.copyGroups = this.productGroups = undefined;
  }

  /** Makes scoreboard slots ready no sooner than `cycle`. */
  reserve(slots: number[], cycle: number, origin: number): void {
    const { scoreboard } = this;
    const entry = (cycle << 2) | origin;
    for (let i = 0; i < slots.length; i++) if (scoreboard[slots[i]] < entry) scoreboard[slots[i]] = entry;
  }
}
