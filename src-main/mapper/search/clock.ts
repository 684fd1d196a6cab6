/** Thrown through the search when it is to stop. */
export class SearchStopped extends Error {}

const TICKS_PER_LOOK = 1024;

/** Lets the innermost loops of the search ask cheaply whether to go on. */
export class Clock {
  /** The work done so far. Unlike time it is the same on every run, and so is whatever is decided by it. */
  ticks = 0;
  tickLimit = Infinity;
  private readonly startMs = performance.now();
  private nextLook = TICKS_PER_LOOK;

  constructor(private readonly shouldStop: (seconds: number) => boolean) {}

  get seconds(): number {
    return (performance.now() - this.startMs) / 1000;
  }

  /** `work` is in ticks, each about half a microsecond. */
  tick(work = 1): void {
    this.ticks += work;
    if (this.ticks < this.nextLook) return;
    this.nextLook = this.ticks + TICKS_PER_LOOK;
    if (this.ticks > this.tickLimit || this.shouldStop(this.seconds)) throw new SearchStopped();
  }
}
