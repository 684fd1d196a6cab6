import { MAX_BINS, Series, SERIES_COUNT } from '../codes';
import { later, sooner } from './cycles';

const LEAST_BIN_SHIFT = 7;
export const LEAST_BIN_CYCLES = 1 << LEAST_BIN_SHIFT;

/** What a launch does over time, in bounded space: bins double in length as it runs on. */
export class Activity {
  binShift: i32 = LEAST_BIN_SHIFT;
  /** One series after another. */
  readonly bins: StaticArray<f64> = new StaticArray<f64>(SERIES_COUNT * MAX_BINS);

  /** Methods take the GPU's cycles, and the launch starts in `startCycle`. */
  constructor(private readonly startCycle: i32) {}

  add(series: Series, cycle: i32, amount: i32): void {
    const at = series * MAX_BINS + this.binOf(cycle);
    this.bins[at] += amount;
  }

  /** A block's warp-cycles are spread evenly over its life. */
  addBlock(start: i32, end: i32, warpCycles: f64): void {
    const last = this.binOf(end - 1);
    const binCycles = 1 << this.binShift;
    for (let bin = this.binOf(start); bin <= last; bin++) {
      const from = this.startCycle + bin * binCycles;
      const overlap = sooner(end, from + binCycles) - later(start, from);
      this.bins[Series.warpCycles * MAX_BINS + bin] += (warpCycles * overlap) / (end - start);
    }
  }

  /** Makes the bins long enough to reach the cycle. */
  binOf(cycle: i32): i32 {
    const elapsed = later(0, cycle - this.startCycle);
    while (elapsed >> this.binShift >= MAX_BINS) this.doubleBins();
    return elapsed >> this.binShift;
  }

  private doubleBins(): void {
    const bins = this.bins;
    this.binShift++;
    for (let first = 0; first < bins.length; first += MAX_BINS) {
      for (let bin = 0; bin < MAX_BINS / 2; bin++)
        bins[first + bin] = bins[first + 2 * bin] + bins[first + 2 * bin + 1];
      bins.fill(0, first + MAX_BINS / 2, first + MAX_BINS);
    }
  }
}
