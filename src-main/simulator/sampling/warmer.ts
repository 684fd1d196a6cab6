import type { Gpu } from '../config/parameters';
import type { LaunchRun } from '../launch-run';
import type { Observer } from '../supply/block-feed';
import type { Window } from './window';

/** Warming lasts until this many times L2's size has come from DRAM or gone there, but within the two limits below. */
const L2_SIZES = 1.25;
const MOST_INSTRUCTIONS = 3e6;
const MOST_LINES = 0.8e6;
/**
 * A window with few writes has missed its blocks' epilogues, whose dirty lines slow the reads that evict them much later.
 * Only renewing all of L2 shows that, and it may take this many times the limits.
 */
const FEW_WRITES = 0.02;
const EPILOGUE_ALLOWANCE = 8;
/** Where the limits would let it renew less of L2 than this, it is left out. */
const LEAST_L2_SHARE = 0.02;

/** Takes the last records before a window, and leaves L2 as they would. It times nothing. */
export class Warmer {
  constructor(
    private readonly launch: LaunchRun,
    private readonly gpu: Gpu,
  ) {}

  /** How much of a stretch that is like the window should be warmed, as a multiple of the window. */
  windowsToWarm({ instructions, traffic }: Window): number {
    const l2Share = (traffic.dramBytesRead + traffic.dramBytesWritten) / this.gpu['l2.sizeBytes'];
    const affordable = Math.min(MOST_INSTRUCTIONS / instructions, MOST_LINES / traffic.lines);
    const needed = L2_SIZES / l2Share;
    const missesStores = traffic.l2WriteSectors < FEW_WRITES * traffic.l2ReadSectors;
    const windows = missesStores && needed <= EPILOGUE_ALLOWANCE * affordable ? needed : Math.min(needed, affordable);
    return windows * l2Share >= LEAST_L2_SHARE ? windows : 0;
  }

  /** For the records of a block on this SM. */
  of(block: number, sm: number): Observer {
    return (warp, words, from, to) => this.launch.onChip.warm(block, warp, sm, words, from, to);
  }
}
