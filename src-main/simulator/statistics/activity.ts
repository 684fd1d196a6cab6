import type { BlockSpans, Timeline } from '../../../src-shared/kernel';

export const LEAST_BIN_CYCLES = 128;
const MAX_BINS = 256;
const MAX_BLOCK_SPANS = 4096;
const SERIES = ['warpInstructions', 'occupancy', 'l2Bytes', 'dramBytes'] as const;

/** What a kernel does over time, in bounded space: bins double in length as it runs on. */
export class Activity {
  readonly blocks: BlockSpans;
  private binShift = Math.log2(LEAST_BIN_CYCLES) | 0;
  private readonly bins = {
    warpInstructions: new Float64Array(MAX_BINS),
    /** Warp-cycles, until `timeline` divides them. */
    occupancy: new Float64Array(MAX_BINS),
    l2Bytes: new Float64Array(MAX_BINS),
    dramBytes: new Float64Array(MAX_BINS),
  };

  constructor(smCount: number) {
    this.blocks = { totalBlocks: 0, smCount, sm: [], startCycle: [], endCycle: [] };
  }

  addInstructions(cycle: number, count: number): void {
    this.bins.warpInstructions[this.binOf(cycle)] += count;
  }

  addL2Bytes(cycle: number, bytes: number): void {
    this.bins.l2Bytes[this.binOf(cycle)] += bytes;
  }

  addDramBytes(cycle: number, bytes: number): void {
    this.bins.dramBytes[this.binOf(cycle)] += bytes;
  }

  /** `number` counts blocks in launch order. A block's warp-cycles are spread evenly over its life. */
  addBlock(number: number, sm: number, start: number, end: number, warpCycles: number): void {
    const { blocks } = this;
    blocks.totalBlocks++;
    if (number < MAX_BLOCK_SPANS) {
      blocks.sm.push(sm);
      blocks.startCycle.push(start);
      blocks.endCycle.push(end);
    }
    const last = this.binOf(end - 1);
    const binCycles = 1 << this.binShift;
    for (let bin = this.binOf(start); bin <= last; bin++) {
      const overlap = Math.min(end, (bin + 1) * binCycles) - Math.max(start, bin * binCycles);
      this.bins.occupancy[bin] += (warpCycles * overlap) / (end - start);
    }
  }

  timeline(endCycle: number, warpSlots: number): Timeline {
    const count = this.binOf(Math.max(0, endCycle - 1)) + 1;
    const { bins } = this;
    const binCycles = 1 << this.binShift;
    const series = (name: (typeof SERIES)[number]): number[] => [...bins[name].subarray(0, count)];
    return {
      binCycles,
      warpInstructions: series('warpInstructions'),
      occupancy: series('occupancy').map((warpCycles) => Math.round((1e4 * warpCycles) / binCycles / warpSlots) / 1e4),
      l2Bytes: series('l2Bytes'),
      dramBytes: series('dramBytes'),
    };
  }

  private binOf(cycle: number): number {
    while (cycle >> this.binShift >= MAX_BINS) this.doubleBins();
    return cycle >> this.binShift;
  }

  private doubleBins(): void {
    this.binShift++;
    for (const name of SERIES) {
      const bins = this.bins[name];
      for (let bin = 0; bin < MAX_BINS / 2; bin++) bins[bin] = bins[2 * bin] + bins[2 * bin + 1];
      bins.fill(0, MAX_BINS / 2);
    }
  }
}
