import { Stall } from '../../codes';
import { later } from '../cycles';
import * as dispatcher from '../dispatcher';
import * as gpu from '../gpu';
import type { Operation } from '../operation';
import { Barrier } from './barrier';
import type { Block } from './block';
import type { Warp } from './warp';

/** Holds warps while others at their barrier are released. */
const setAside = new Barrier(0);

/** Whether they belong to one aligned group of so many warps, such as a warpgroup. */
function areTogether(a: Warp, b: Warp, size: i32): boolean {
  return ((a.number / size) | 0) === ((b.number / size) | 0);
}

/** Counts the arrivals at an SM's barriers, one at a time. */
export class BarrierUnit {
  private freeAt: i32 = 0;

  restartClock(): void {
    this.freeAt = 0;
  }

  /** A warp that `waits` has been parked by its sub-core, and is resumed from here. */
  arrive(warp: Warp, operation: Operation, now: i32, waits: boolean): void {
    const barrier = warp.block.barrier(operation.barrier);
    const start = later(now, this.freeAt);
    this.freeAt = start + gpu.barrier.interval;
    barrier.arrived++;
    barrier.expected = operation.barrierWarps;
    barrier.lastArrivalAt = later(barrier.lastArrivalAt, start);
    if (waits) barrier.addWaiting(warp);
    if (barrier.arrived < (barrier.expected || warp.block.liveWarps)) return;
    if (barrier.expected > 0) this.releaseCounted(barrier, warp, operation);
    else this.release(barrier);
  }

  /** A warp that has exited counts as having arrived at every barrier of the whole block. */
  warpExited(block: Block, now: i32): void {
    for (let i = 0; i < block.barriers.length; i++) {
      const barrier = block.barriers[i];
      if (barrier.expected > 0 || barrier.waitingCount === 0 || barrier.arrived < block.liveWarps) continue;
      barrier.lastArrivalAt = later(barrier.lastArrivalAt, now);
      this.release(barrier);
    }
  }

  /**
   * Opens the barrier that has waited longest in a block where nothing can move. That is reported as the trace's fault,
   * unless sampling may have skipped what it awaits.
   */
  breakDeadlock(block: Block, now: i32): void {
    let longest: Barrier | null = null;
    for (let i = 0; i < block.barriers.length; i++) {
      const barrier = block.barriers[i];
      if (barrier.waitingCount > 0 && (!longest || barrier.lastArrivalAt < longest.lastArrivalAt)) longest = barrier;
    }
    if (!longest) return;
    if (!block.hasGap) dispatcher.barrierStuck(block, (longest.firstWaiting as Warp).operation.index);
    longest.lastArrivalAt = later(longest.lastArrivalAt, now);
    this.release(longest);
  }

  /** Groups may take turns at one barrier. What kept them apart can fall in a gap of sampling, and they must not then mix. */
  private releaseCounted(barrier: Barrier, last: Warp, operation: Operation): void {
    const joinsOneGroup = last.tenancy.joinsOneGroup;
    const hasGap = last.block.hasGap;
    let groupSize = 0;
    for (let warp = barrier.firstWaiting; warp;) {
      if (areTogether(warp, last, barrier.expected)) groupSize++;
      warp = warp.nextWaiting;
    }
    const joinedOne = joinsOneGroup.has(operation) ? (joinsOneGroup.get(operation) as boolean) : !hasGap;
    if (!hasGap) joinsOneGroup.set(operation, joinedOne && groupSize === barrier.expected);
    if (!hasGap || !joinedOne || barrier.arrived > barrier.waitingCount) this.release(barrier);
    else if (groupSize >= barrier.expected) this.releaseGroup(barrier, last);
  }

  private releaseGroup(barrier: Barrier, member: Warp): void {
    for (let warp = barrier.takeWaiting(); warp;) {
      const next: Warp | null = warp.nextWaiting;
      (areTogether(warp, member, barrier.expected) ? barrier : setAside).addWaiting(warp);
      warp = next;
    }
    this.release(barrier);
    for (let warp = setAside.takeWaiting(); warp; barrier.arrived++) {
      const next: Warp | null = warp.nextWaiting;
      barrier.addWaiting(warp);
      warp = next;
    }
  }

  private release(barrier: Barrier): void {
    const releaseAt = barrier.lastArrivalAt + gpu.barrier.latency;
    barrier.arrived = 0;
    for (let warp = barrier.takeWaiting(); warp;) {
      const next: Warp | null = warp.nextWaiting;
      warp.subCore.resume(warp, releaseAt, Stall.barrier);
      warp = next;
    }
  }
}
