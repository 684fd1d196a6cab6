import type { Warp } from './warp';

/** Warps gathering at one barrier. */
export class Barrier {
  arrived: i32 = 0;
  /** Warps that take part, or 0 for every live warp of the block. */
  expected: i32 = 0;
  lastArrivalAt: i32 = 0;
  /** Those that wait, in order of arrival. Each leads to the next by `nextWaiting`. */
  firstWaiting: Warp | null = null;
  waitingCount: i32 = 0;
  private lastWaiting: Warp | null = null;

  constructor(readonly number: i32) {}

  addWaiting(warp: Warp): void {
    const last = this.lastWaiting;
    if (last) last.nextWaiting = warp;
    else this.firstWaiting = warp;
    warp.nextWaiting = null;
    this.lastWaiting = warp;
    this.waitingCount++;
  }

  /** Returns the first of them. */
  takeWaiting(): Warp | null {
    const first = this.firstWaiting;
    this.firstWaiting = this.lastWaiting = null;
    this.waitingCount = 0;
    return first;
  }
}
