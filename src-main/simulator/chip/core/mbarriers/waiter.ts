import { noteShortLived } from '../../garbage';
import type { Warp } from '../warp';
import type { CountedMbarrier } from './counted';
import type { PhasedMbarrier } from './phased';

export const NOT_YET = -1;

const WAITER_BYTES = 256;

/** A warp that is parked at an mbarrier, until a cycle that is known from the start. */
export class Waiter {
  constructor(
    readonly warp: Warp,
    public endsAt: i32,
  ) {
    noteShortLived(WAITER_BYTES);
  }

  /** Sets `endsAt`, which stays `NOT_YET` until the phase that it waits for has ended. */
  look(): void {}

  /** For a phase that can never end. Returns whether the trace is at fault. */
  giveUp(): boolean {
    return false;
  }
}

export class PhasedWaiter extends Waiter {
  constructor(
    warp: Warp,
    private readonly mbarrier: PhasedMbarrier,
    private readonly phase: i32,
    private readonly contributions: i32,
  ) {
    super(warp, NOT_YET);
  }

  override look(): void {
    const isComplete = this.mbarrier.contributionsTo(this.phase) >= this.contributions;
    if (isComplete) this.endsAt = this.mbarrier.endOf(this.phase);
  }
}

export class CountedWaiter extends Waiter {
  constructor(
    warp: Warp,
    private readonly mbarrier: CountedMbarrier,
    private readonly parity: i32,
  ) {
    super(warp, NOT_YET);
  }

  override look(): void {
    if (this.mbarrier.parity !== this.parity) this.endsAt = this.mbarrier.previousEndedAt;
  }

  override giveUp(): boolean {
    this.mbarrier.endPhase();
    return true;
  }
}
