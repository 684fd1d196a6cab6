/** Thrown through the search when it is to stop. */
export class SearchStopped extends Error {}

const TICKS_PER_LOOK = 1024;

/** Lets the innermost loops of the search ask cheaply whether to go on. */
export class Clock {
  private readonly startMs = performance.now();
  private ticksLeft = TICKS_PER_LOOK;

  constructor(private readonly shouldStop: (seconds: number) => boolean) {}

  get seconds(): number {
    return (performance.now() - this.startMs) / 1000;
  }

  /** `work` is in ticks, each about a tenth of a microsecond. */
  tick(work = 1): void {
    this.ticksLeft -= work;
    if (this.ticksLeft > 0) return;
    this.ticksLeft = TICKS_PER_LOOK;
    if (this.shouldStop(this.seconds)) throw new SearchStopped();
  }
}
