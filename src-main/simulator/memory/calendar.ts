import { later, MAX_KERNEL_CYCLES, sooner, tooLong } from '../time';

const BIN_SHIFT = 4;
const LAST_BIN = MAX_KERNEL_CYCLES >> BIN_SHIFT;
const BIN_COUNT = 512;
/** Work is counted in 64ths of a cycle. */
const TICK_SHIFT = 6;
const BIN_TICKS = 1 << (BIN_SHIFT + TICK_SHIFT);
/** Each bin is its number and the work booked in it. Two more words hold the latest run of full bins. */
const STRIDE = 2 * BIN_COUNT + 2;

export function ticksOf(cycles: number): number {
  return Math.round(cycles * (1 << TICK_SHIFT));
}

/**
 * The bookings of like resources, such as L2 slices. SMs run in turn, so requests do not come in order of time: a
 * single "next free" time would make an early request wait for a later one. A calendar instead keeps the work booked
 * in each 16 cycles, and gives a request the first room at or after its arrival. Throughput is exact; waiting is
 * right to within a bin.
 */
export class Calendar {
  private readonly words: Int32Array;

  constructor(resources: number) {
    this.words = new Int32Array(resources * STRIDE);
  }

  clear(): void {
    this.words.fill(0);
  }

  /** Books `ticks` of work that arrives in `cycle`, and returns the cycle in which it starts. */
  book(resource: number, cycle: number, ticks: number): number {
    const { words } = this;
    const fullFrom = resource * STRIDE;
    const fullUntil = fullFrom + 1;
    let bin = cycle >> BIN_SHIFT;
    let start = -1;
    for (let rest = ticks; ; bin++) {
      if (bin >= words[fullFrom] && bin < words[fullUntil]) bin = words[fullUntil];
      const at = fullFrom + 2 + 2 * (bin & (BIN_COUNT - 1));
      const used = words[at] === bin ? words[at + 1] : 0;
      if (start < 0 && used < BIN_TICKS) start = later(cycle, (bin << BIN_SHIFT) + (used >> TICK_SHIFT));
      words[at] = bin;
      words[at + 1] = sooner(BIN_TICKS, used + rest);
      rest -= BIN_TICKS - used;
      if (rest < 0) return start;
      if (bin > LAST_BIN) throw tooLong();
      if (bin > words[fullUntil] || bin + 1 === words[fullFrom]) words[fullFrom] = bin;
      if (bin >= words[fullUntil]) words[fullUntil] = bin + 1;
      if (rest === 0 && start >= 0) return start;
    }
  }
}
