import { InputError } from '../../../src-shared/diagnostic';
import { MAX_WARPS_PER_BLOCK } from '../../trace/kernel-writer';
import { type KernelHeader, volume } from '../../trace/model';

/** Holds a grouped trace to what it announces: no block beyond the grid's, each warp once, and its `insts` lines. */
export class Tally {
  missingWarps = 0;
  missingLines = 0;
  surplusLines = 0;
  private blocks = 0;
  private announced: number | undefined = undefined;
  /** For each warp number, the last block that had it, counted from 1. */
  private readonly lastSeen = new Float64Array(MAX_WARPS_PER_BLOCK);

  beginBlock({ grid, block }: KernelHeader): void {
    if (++this.blocks > volume(grid))
      throw new InputError(`there are more blocks than the grid (${grid.join(',')}) has`);
    this.missingWarps += Math.ceil(volume(block) / 32);
  }

  beginWarp(warp: number): void {
    if (this.lastSeen[warp] === this.blocks) throw new InputError(`the block has warp ${warp} twice`);
    this.lastSeen[warp] = this.blocks;
    this.missingWarps--;
  }

  announce(lines: number): void {
    this.announced = lines;
  }

  endWarp(lines: number): void {
    const difference = lines - (this.announced ?? lines);
    if (difference < 0) this.missingLines -= difference;
    else this.surplusLines += difference;
    this.announced = undefined;
  }
}
