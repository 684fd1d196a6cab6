/** How fast the blocks on each SM run, as a window shows it. */
import { entryOf, sum } from '../../../src-shared/collections';
import type { Tenancy } from '../tenancy';
import type { LaunchRun } from '../launch-run';
import type { Window } from './window';

/** Blocks are taken to run equally fast unless those of some age get less than this share of the mean. */
const UNFAIR_SHARE = 0.6;
/** Where more of the blocks than this were replaced during the window, it says nothing about ages. */
const STEADY_SHARE = 0.3;

/** Warp instructions a cycle for each of an SM's blocks, the oldest first. */
export type Rates = number[];

/** A scheduler that prefers young warps, or old ones, can starve the others for as long as those keep the SM busy. */
function sharesByAge(alike: Tenancy[], window: Window): number[] {
  const count = alike[0].blocks.length;
  const byAge = alike[0].blocks.map((_, age) =>
    sum(alike, ({ blocks }) => window.instructionsByBlock.get(blocks[age])),
  );
  const shares = byAge.map((instructions) => instructions / sum(byAge, Number));
  const isSteady = window.endedBlocks <= STEADY_SHARE * window.instructionsByBlock.size;
  return isSteady && Math.min(...shares) * count < UNFAIR_SHARE ? shares : shares.fill(1 / count);
}

/** SMs that hold equally many blocks are pooled. A single one's rate would be more noise than signal. */
export function ratesOf(launch: LaunchRun, window: Window): Map<Tenancy, Rates> {
  const byLoad = new Map<string, Tenancy[]>();
  for (const tenancy of launch.tenancies.values()) {
    const all = tenancy.blocksOnSm;
    if (tenancy.blocks.length > 0) entryOf(byLoad, `${tenancy.blocks.length} of ${all}`, () => []).push(tenancy);
  }
  const entries = [...byLoad.values()].flatMap((alike) => {
    const perSm = sum(alike, ({ sm }) => window.instructionsBySm.get(sm)) / alike.length / window.cycles;
    const rates = sharesByAge(alike, window).map((share) => share * perSm);
    return alike.map((tenancy): [Tenancy, Rates] => [tenancy, rates]);
  });
  return new Map(entries);
}

/** Once some have ended, those that are left take the best turns. */
export function ratesForFewer(rates: Rates, count: number): Rates {
  return rates[0] >= rates[rates.length - 1] ? rates.slice(0, count) : rates.slice(rates.length - count);
}
