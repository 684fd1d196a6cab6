import { type Pipe, PIPE_COUNT } from '../../codes';
import { NEVER } from '../../time';
import { later } from '../cycles';
import * as gpu from '../gpu';
import type { Warp } from './warp';

export const NO_RANK = -1;

const CAPACITY = ((gpu.sm.maxWarps + gpu.sm.subCores - 1) / gpu.sm.subCores) | 0;

/** A sub-core's warps, and when each can issue. A warp's rank is its place among them, the oldest first. */
export class WarpPool {
  count: i32 = 0;
  /** The rank of the warp that issued last. */
  last: i32 = NO_RANK;
  readonly warps: StaticArray<Warp> = new StaticArray<Warp>(CAPACITY);
  /** By rank: when its next instruction has all that it needs but its pipe, and which pipe that is. */
  readonly readyAt: StaticArray<i32> = new StaticArray<i32>(CAPACITY);
  private readonly pipeOf: StaticArray<u8> = new StaticArray<u8>(CAPACITY);
  readonly pipeFreeAt: StaticArray<i32> = new StaticArray<i32>(PIPE_COUNT);

  add(warp: Warp): void {
    warp.rank = this.count++;
    this.warps[warp.rank] = warp;
  }

  remove(warp: Warp): void {
    const warps = this.warps;
    for (let rank = warp.rank + 1; rank < this.count; rank++) {
      warps[rank - 1] = warps[rank];
      warps[rank - 1].rank = rank - 1;
      this.readyAt[rank - 1] = this.readyAt[rank];
      this.pipeOf[rank - 1] = this.pipeOf[rank];
    }
    this.count--;
    if (this.last >= warp.rank) this.last--;
    warp.rank = NO_RANK;
  }

  setNext(rank: i32, readyAt: i32, pipe: Pipe): void {
    this.readyAt[rank] = readyAt;
    this.pipeOf[rank] = u8(pipe);
  }

  /** `NEVER` for a warp that is parked, or for none. */
  issueCycle(rank: i32, now: i32): i32 {
    return rank === NO_RANK ? NEVER : later(later(this.readyAt[rank], this.pipeFreeAt[this.pipeOf[rank]]), now);
  }

  /** Of the warps that can issue first, the youngest. */
  youngestReady(now: i32): i32 {
    let earliest = NEVER;
    let first = NO_RANK;
    for (let rank = this.count - 1; rank >= 0; rank--) {
      const at = later(later(this.readyAt[rank], this.pipeFreeAt[this.pipeOf[rank]]), now);
      first = at < earliest ? rank : first;
      earliest = min(at, earliest);
    }
    return first;
  }

  /** Of the warps that can issue first, the first in a round that begins at `start`. */
  firstReadyFrom(start: i32, now: i32): i32 {
    let earliest = NEVER;
    let first = NO_RANK;
    for (let left = this.count, rank = start; left > 0 && earliest > now; left--, rank++) {
      if (rank === this.count) rank = 0;
      const at = this.issueCycle(rank, now);
      first = at < earliest ? rank : first;
      earliest = min(at, earliest);
    }
    return first;
  }
}
