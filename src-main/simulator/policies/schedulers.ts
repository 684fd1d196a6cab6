/**
 * Chooses among a sub-core's ready warps. Warps are numbered by age, from 0 for the oldest, and `ready` has a bit for
 * each that can issue; it is never 0. `last` is the warp that issued last, or the one before it if that has exited.
 */
export interface WarpScheduler {
  /** Stay on the last warp for as long as it is ready, without asking `pick`. */
  greedy: boolean;
  pick(ready: number, last: number): number;
}

const youngest = (ready: number): number => 31 - Math.clz32(ready);
const oldest = (ready: number): number => youngest(ready & -ready);
const nextInTurn = (ready: number, last: number): number => oldest(ready & (-1 << (last + 1)) || ready);

export const SCHEDULERS = {
  /** Greedy, then round robin. */
  grr: { greedy: true, pick: nextInTurn },
  /** Greedy, then youngest. */
  gty: { greedy: true, pick: youngest },
  /** Greedy, then oldest. */
  gto: { greedy: true, pick: oldest },
  /** Loose round robin. */
  lrr: { greedy: false, pick: nextInTurn },
  oldest: { greedy: false, pick: oldest },
} satisfies Record<string, WarpScheduler>;
