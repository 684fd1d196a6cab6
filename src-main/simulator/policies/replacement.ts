/** Orders the lines of one cache for eviction. A set has `ways` lines, from `first` in steps of `step`. */
export interface ReplacementPolicy {
  inserted(line: number): void;
  used(line: number): void;
  /** Asked only of a full set. */
  victim(first: number, ways: number, step: number): number;
}

class LeastRecentlyUsed implements ReplacementPolicy {
  private readonly stamps: Int32Array;
  private clock = 0;

  constructor(lineCount: number) {
    this.stamps = new Int32Array(lineCount);
  }

  inserted(line: number): void {
    this.stamps[line] = this.clock = (this.clock + 1) | 0;
  }

  used(line: number): void {
    this.inserted(line);
  }

  victim(first: number, ways: number, step: number): number {
    const { stamps } = this;
    let victim = first;
    // Comparing by difference keeps the order when the clock wraps.
    for (let line = first + step; line < first + ways * step; line += step)
      if (((stamps[line] - stamps[victim]) | 0) < 0) victim = line;
    return victim;
  }
}

class FirstInFirstOut extends LeastRecentlyUsed {
  override used(): void {}
}

/** Seeded, so that runs repeat. */
class Random implements ReplacementPolicy {
  private state = 1;

  inserted(): void {}

  used(): void {}

  victim(first: number, ways: number, step: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) | 0;
    return first + step * ((this.state >>> 16) % ways);
  }
}

export const REPLACEMENTS = {
  lru: LeastRecentlyUsed,
  fifo: FirstInFirstOut,
  random: Random,
} satisfies Record<string, new (lineCount: number) => ReplacementPolicy>;
