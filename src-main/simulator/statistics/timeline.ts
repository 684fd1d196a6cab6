/** A launch over time, with the stretches that were not timed put back in. */
import { sum } from '../../../src-shared/collections';
import type { BlockSpans, Timeline } from '../../../src-shared/kernel';
import { MAX_BINS, Series } from '../codes';

const MAX_BLOCK_SPANS = 4096;

/** `warpCycles` becomes the timeline's occupancy. */
const SERIES = ['warpInstructions', 'warpCycles', 'l2Bytes', 'dramBytes'] as const;

/** Time that was not simulated, which goes in at `atCycle`, and what happened in it. */
export interface Insertion extends Record<keyof typeof Series, number> {
  atCycle: number;
  cycles: number;
}

/** What the chip counted in each bin, from the launch's start until its end. Cycles are the GPU's. */
export interface Activity {
  startCycle: number;
  endCycle: number;
  binCycles: number;
  /** `MAX_BINS` for one series after another. */
  bins: Float64Array;
}

/** Cycles since the launch started, with those that were inserted before. */
function elapsed(startCycle: number, cycle: number, insertions: Insertion[]): number {
  return cycle - startCycle + sum(insertions, (each) => (each.atCycle < cycle ? each.cycles : 0));
}

function spread(bins: number[], binCycles: number, from: number, until: number, amount: number): void {
  for (let bin = Math.floor(from / binCycles); bin * binCycles < until; bin++) {
    const overlap = Math.min(until, (bin + 1) * binCycles) - Math.max(from, bin * binCycles);
    bins[Math.min(bin, bins.length - 1)] += (amount * overlap) / (until - from);
  }
}

export function timelineOf(activity: Activity, warpSlots: number, insertions: Insertion[]): Timeline {
  const { startCycle, endCycle, binCycles: width } = activity;
  const timedCount = Math.max(1, Math.ceil((endCycle - startCycle) / width));
  const length = elapsed(startCycle, endCycle, insertions);
  let binCycles = width;
  while (length > MAX_BINS * binCycles) binCycles *= 2;

  /** Insertions may cut a bin into pieces. */
  function spreadTimed(bins: number[], bin: number, amount: number): void {
    const start = startCycle + bin * width;
    const cuts = insertions.map(({ atCycle }) => atCycle).filter((cut) => cut > start && cut < start + width);
    [start, ...cuts].forEach((from, piece) => {
      const cycles = (cuts[piece] ?? start + width) - from;
      const until = elapsed(startCycle, from + cycles, insertions);
      if (cycles > 0) spread(bins, binCycles, until - cycles, until, (amount * cycles) / width);
    });
  }

  const [warpInstructions, warpCycles, l2Bytes, dramBytes] = SERIES.map((name) => {
    const first = Series[name] * MAX_BINS;
    const timed = Array.from(activity.bins.subarray(first, first + timedCount));
    if (insertions.length === 0) return timed;
    const bins = new Array<number>(Math.ceil(length / binCycles)).fill(0);
    timed.forEach((amount, bin) => spreadTimed(bins, bin, amount));
    for (const each of insertions) {
      const from = elapsed(startCycle, each.atCycle, insertions);
      spread(bins, binCycles, from, from + each.cycles, each[name]);
    }
    return bins.map(Math.round);
  });
  const occupancy = warpCycles.map((cycles) => Math.min(1, Math.round((1e4 * cycles) / binCycles / warpSlots) / 1e4));
  return { binCycles, warpInstructions, occupancy, l2Bytes, dramBytes };
}

/** Where and when a launch's first blocks ran. */
export class Spans {
  private readonly spans: Pick<BlockSpans, 'sm' | 'startCycle' | 'endCycle'> = { sm: [], startCycle: [], endCycle: [] };

  constructor(
    private readonly smCount: number,
    private readonly startCycle: number,
  ) {}

  /** `number` counts blocks in launch order. */
  add(number: number, sm: number, start: number, end: number): void {
    if (number >= MAX_BLOCK_SPANS) return;
    this.spans.sm.push(sm);
    this.spans.startCycle.push(start);
    this.spans.endCycle.push(end);
  }

  placed(totalBlocks: number, insertions: Insertion[]): BlockSpans {
    const { sm, startCycle, endCycle } = this.spans;
    const place = (cycle: number): number => elapsed(this.startCycle, cycle, insertions);
    return { totalBlocks, smCount: this.smCount, sm, startCycle: startCycle.map(place), endCycle: endCycle.map(place) };
  }
}
