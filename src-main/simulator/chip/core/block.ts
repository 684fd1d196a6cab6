import { RecordCursor } from '../../../trace/record-cursor';
import * as dispatcher from '../dispatcher';
import { noteShortLived } from '../garbage';
import type { Launch } from '../launch';
import { type Stretch, withInbox } from '../records';
import { Barrier } from './barrier';
import { BlockMbarriers } from './mbarriers/block-mbarriers';
import type { Warp } from './warp';

const MAX_WARPS = 32;
const BLOCK_BYTES = 768;

const unread = new RecordCursor();

/** A thread block, from its first records until it leaves its SM. */
export class Block {
  readonly warps: Warp[] = [];
  liveWarps: i32 = 0;
  parkedWarps: i32 = 0;
  startCycle: i32 = 0;
  /** When its last warp so far gave up its slot. */
  endCycle: i32 = 0;
  warpCycles: f64 = 0;
  /** Whether its source has no more records for it, and whether sampling has passed over some. */
  isWhole: boolean = false;
  hasGap: boolean = false;
  /** A bit for each warp that has a queue. */
  queuedWarps: i32 = 0;
  /** Those that it has used, in order of number. */
  readonly barriers: Barrier[] = [];
  /** By warp: records that it has not begun to read. */
  private readonly queues: StaticArray<Stretch | null> = new StaticArray<Stretch | null>(MAX_WARPS);
  /** The records that its warps have been given. */
  private delivered: f64 = 0;
  private usedMbarriers: BlockMbarriers | null = null;

  /** `number` counts in launch order. */
  constructor(
    readonly launch: Launch,
    readonly number: f64,
  ) {
    noteShortLived(BLOCK_BYTES);
  }

  /** Some of its warps wait at an mbarrier, and none is left that could end the wait. */
  get isStuckAtMbarrier(): boolean {
    return this.parkedWarps === this.liveWarps && this.usedMbarriers !== null && this.mbarriers.waiters.length > 0;
  }

  get mbarriers(): BlockMbarriers {
    const known = this.usedMbarriers;
    if (known) return known;
    const made = new BlockMbarriers();
    this.usedMbarriers = made;
    return made;
  }

  get timedInstructions(): f64 {
    let count = this.delivered;
    for (let i = 0; i < this.warps.length; i++) {
      const warp = this.warps[i];
      unread.words = warp.words;
      for (unread.position = warp.position; unread.position < warp.end; count--) unread.step();
    }
    return count;
  }

  barrier(number: i32): Barrier {
    let at = 0;
    while (at < this.barriers.length && this.barriers[at].number < number) at++;
    if (at < this.barriers.length && this.barriers[at].number === number) return this.barriers[at];
    for (let i = this.barriers.push(new Barrier(number)) - 1; i > at; i--) {
      const made = this.barriers[i];
      this.barriers[i] = this.barriers[i - 1];
      this.barriers[i - 1] = made;
    }
    return this.barriers[at];
  }

  /** Takes so many words and records from the inbox. */
  queue(warp: i32, length: i32, records: i32): void {
    this.queues[warp] = withInbox(this.queues[warp], length, records);
    this.queuedWarps |= 1 << warp;
  }

  /** A warp's next records, which it recycles once it has read them. Null at its end. */
  nextStretch(warp: i32): Stretch | null {
    if (!this.queues[warp] && !this.isWhole) this.isWhole = dispatcher.supply(this, warp);
    const stretch = this.queues[warp];
    if (stretch) this.delivered += stretch.records;
    this.queues[warp] = null;
    this.queuedWarps &= ~(1 << warp);
    return stretch;
  }
}
