import { RecordCursor } from '../../../trace/record-cursor';
import { NO_LINE } from '../../codes';
import { Operation } from '../operation';
import { recycle, type Stretch } from '../records';
import { AsyncGroups } from './async-groups';
import type { Block } from './block';
import type { SubCore } from './sub-core';
import type { Tenancy } from './tenancy';

/** Stands before a warp's first instruction. */
const START = new Operation(-1);

/** A warp slot of an SM, and the place in its records of the warp that is in it. */
export class Warp extends RecordCursor {
  /** Within its block. */
  number: i32 = 0;
  /** Of its launch. */
  operations: Operation[] = [];
  /** The instruction that it issues next. */
  operation: Operation = START;
  /** Its position among its sub-core's warps, which are in order of age. */
  rank: i32 = 0;
  /** The first cycle that has not yet been charged to a stall reason. */
  chargedUntil: i32 = 0;
  codeLine: i32 = NO_LINE;
  globalAccesses: i32 = 0;
  /** When its last global load returns. A warp's loads return in order. */
  loadsDoneAt: i32 = 0;
  writesDoneAt: i32 = 0;
  /** When its accesses to shared memory have passed the banks. It cannot arrive at a barrier before. */
  sharedDoneAt: i32 = 0;
  /** When its instructions have all left the SM's pipes, which it must await before it gives up its slot. */
  drainedAt: i32 = 0;
  /** The mbarrier on which it last arrived. */
  mbarrier: i32 = 0;
  /** When its wait at an mbarrier returns, if the phase has already ended. */
  pollEndsAt: i32 = 0;
  /** The warp that came to its barrier after it. */
  nextWaiting: Warp | null = null;
  private stretch: Stretch | null = null;
  readonly copies: AsyncGroups = new AsyncGroups();
  readonly products: AsyncGroups = new AsyncGroups();

  constructor(
    /** Its number on the SM. */
    readonly slot: i32,
    readonly subCore: SubCore,
    public tenancy: Tenancy,
    public block: Block,
  ) {
    super();
  }

  begin(tenancy: Tenancy, block: Block, number: i32, start: i32): void {
    this.block = block;
    this.number = number;
    this.tenancy = tenancy;
    this.operations = tenancy.launch.operations;
    this.patterns = tenancy.launch.patterns;
    this.position = this.end = 0;
    this.operation = START;
    this.chargedUntil = start;
    this.codeLine = NO_LINE;
    this.loadsDoneAt = this.writesDoneAt = this.sharedDoneAt = this.drainedAt = this.mbarrier = this.globalAccesses = 0;
    this.copies.clear();
    this.products.clear();
  }

  /** Moves to the next record; false when the warp has no more. */
  next(): boolean {
    if (this.position === this.end && !this.nextStretch()) return false;
    this.step();
    return true;
  }

  private nextStretch(): boolean {
    const read = this.stretch;
    if (read) recycle(read);
    const stretch = this.block.nextStretch(this.number);
    this.stretch = stretch;
    if (!stretch) return false;
    this.tenancy.followTable();
    this.words = stretch.slab;
    this.position = stretch.start;
    this.end = stretch.start + stretch.length;
    return true;
  }
}
