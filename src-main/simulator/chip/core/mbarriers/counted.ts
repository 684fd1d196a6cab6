import { later } from '../../cycles';

/** An mbarrier of a trace that has the values in its registers. It counts arrivals and bytes as the hardware does. */
export class CountedMbarrier {
  /** Of the present phase. */
  parity: i32 = 0;
  previousEndedAt: i32 = 0;
  private arrivals: i32 = 0;
  private awaitedBytes: i32 = 0;
  private lastUpdateAt: i32 = 0;

  constructor(private readonly count: i32) {}

  /** `bytes` is positive for those that are expected, and negative for those that have landed. */
  update(arrivals: i32, bytes: i32, at: i32): void {
    this.arrivals += arrivals;
    this.awaitedBytes += bytes;
    this.lastUpdateAt = later(this.lastUpdateAt, at);
    if (this.arrivals >= this.count && this.awaitedBytes <= 0) this.endPhase();
  }

  endPhase(): void {
    this.previousEndedAt = this.lastUpdateAt;
    this.parity ^= 1;
    this.arrivals = this.awaitedBytes = 0;
  }
}
