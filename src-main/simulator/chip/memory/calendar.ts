import { MAX_BUSY_CYCLES, TICK_SHIFT } from '../../time';
import { later, sooner } from '../cycles';
import * as host from '../host';

const BIN_SHIFT = 4;
const LAST_BIN = MAX_BUSY_CYCLES >> BIN_SHIFT;
const BIN_COUNT = 512;
const BIN_TICKS = 1 << (BIN_SHIFT + TICK_SHIFT);
/**
 * The calendar has rows, with two words for each resource. The first row has the latest run of full bins: where it
 * starts and ends. Then comes a ring of bins: the number and the work of each.
 */
const FULL_FROM = 0;
const FULL_UNTIL = 1;

/**
 * The bookings of like resources, such as L2 slices. SMs run in turn, so requests do not come in order of time: a
 * single "next free" time would make an early request wait for a later one. A calendar instead keeps the work booked
 * in each 16 cycles, and gives a request the first room at or after its arrival. Throughput is exact; waiting is
 * right to within a bin.
 */
export class Calendar {
  private readonly words: StaticArray<i32>;

  constructor(private readonly resources: i32) {
    this.words = new StaticArray<i32>(2 * resources * (1 + BIN_COUNT));
  }

  clear(): void {
    this.words.fill(0);
  }

  /** Books `ticks` of work that arrives in `cycle`, and returns the cycle in which it starts. */
  book(resource: i32, cycle: i32, ticks: i32): i32 {
    const column = 2 * resource;
    let start = -1;
    let rest = ticks;
    for (let bin = cycle >> BIN_SHIFT; rest > 0 || start < 0; bin++) {
      bin = this.pastFullBins(column, bin);
      const used = this.addWork(column, bin, rest);
      if (start < 0 && used < BIN_TICKS) start = later(cycle, (bin << BIN_SHIFT) + (used >> TICK_SHIFT));
      rest -= BIN_TICKS - used;
      if (rest >= 0) this.noteFull(column, bin);
    }
    return start;
  }

  private pastFullBins(column: i32, bin: i32): i32 {
    const words = this.words;
    return bin >= words[column + FULL_FROM] && bin < words[column + FULL_UNTIL] ? words[column + FULL_UNTIL] : bin;
  }

  /** Adds as much as the bin has room for, and returns what it held before. */
  private addWork(column: i32, bin: i32, ticks: i32): i32 {
    const words = this.words;
    const at = column + 2 * this.resources * (1 + (bin & (BIN_COUNT - 1)));
    const used = words[at] === bin ? words[at + 1] : 0;
    words[at] = bin;
    words[at + 1] = sooner(BIN_TICKS, used + ticks);
    return used;
  }

  /** The bin extends the run of full ones at either end, or starts a later run. */
  private noteFull(column: i32, bin: i32): void {
    const words = this.words;
    if (bin > LAST_BIN) host.tooLong();
    if (bin > words[column + FULL_UNTIL] || bin + 1 === words[column + FULL_FROM]) words[column + FULL_FROM] = bin;
    if (bin >= words[column + FULL_UNTIL]) words[column + FULL_UNTIL] = bin + 1;
  }
}
