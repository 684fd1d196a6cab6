/** The callbacks of compiled loads and stores. */
import { lowestLane } from '../../../trace/bits';
import { type Cell, isNearby } from '../../machine/access';
import { KernelFault } from '../../machine/fault';
import { ADDRESSES, LOCATED, RESULTS, ZEROS } from '../../machine/layout';
import { isWide, Locator } from '../../machine/locator';
import { registerPort, type Run } from '../../machine/ports';
import type { Warp } from '../../machine/warp';

/** The same operand, with its addresses at their fixed place. */
function atFixedPlace({ space, verb, bytes }: Locator, isUniform: boolean): Locator {
  return new Locator(space, verb, registerPort('u32', ADDRESSES, isUniform ? 0 : isWide(space) ? 8 : 4), bytes);
}

/** A stray read that is tolerated gets zeros. */
function cellOf(locator: Locator, warp: Warp, lane: number): Cell {
  try {
    return locator.cell(warp, lane);
  } catch (error) {
    const isTolerated =
      warp.launch.device.facts.toleratesStrayReads &&
      locator.verb === 'reads' &&
      isNearby(warp, locator.space, locator.address(warp, lane));
    if (!(error instanceof KernelFault && error.code === 'out-of-bounds' && isTolerated)) throw error;
    warp.launch.warn(error);
    return locator.space === 'global'
      ? { views: warp.memory.global, index: 0 }
      : { views: warp.memory.machine, index: ZEROS };
  }
}

/** Faults, or leaves each lane's index at its fixed place. */
export function locating(operand: Locator, isUniform: boolean): Run {
  const locator = atFixedPlace(operand, isUniform);
  return (warp, mask) => {
    // A stack that grows moves, so the indices are taken only once all lanes have been checked.
    for (let rest = mask; rest !== 0; rest &= rest - 1) cellOf(locator, warp, lowestLane(rest));
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const { views, index } = cellOf(locator, warp, lane);
      const { s32 } = warp.registers;
      s32[LOCATED / 4 + 2 * lane] = index;
      s32[LOCATED / 4 + 2 * lane + 1] = views === warp.registers ? -1 : index / 2 ** 32;
    }
  };
}

/** Notes where a load has read, and what. */
export function polling(operand: Locator): Run {
  const locator = atFixedPlace(operand, false);
  return (warp, mask) => {
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      warp.notePoll(locator.address(warp, lane));
      warp.notePoll(warp.registers.s32[RESULTS / 4 + lane]);
    }
  };
}
