/** Tells a loop that does not end from a long one, by the launch's limit on the instructions of a block. */
import { lowestLane } from '../../trace/bits';
import { KernelFault } from '../machine/fault';
import type { RunningWarp } from './warp';

/** Where many blocks run by turns, the limit of one would be met too late: all together get this many times as much. */
const LIMITS_OF_A_GRID = 64;
/** Where all of them only poll, they get this share of it. */
const SHARE_IN_VAIN = 0.4;

function stop(warp: RunningWarp, count: number, which: string): never {
  const { mask } = warp.paths.reduce((first, path) => (path.rank < first.rank ? path : first));
  const what = `is still running after ${Math.floor(count).toLocaleString('en-US')} warp instructions ${which}`;
  throw new KernelFault('instruction-limit', warp, lowestLane(mask), what);
}

/** Counts a turn. One that only finds a gate shut counts too, so that a wait with no end meets a limit. */
export function spend(warp: RunningWarp, instructions: number): void {
  const { launch, block } = warp;
  const limit = launch.settings.instructionLimit;
  block.executed += instructions + 1;
  launch.executedSinceBlockEnded += instructions + 1;
  launch.executedInVain = warp.advanced ? 0 : launch.executedInVain + instructions + 1;
  if (warp.live === 0) return;
  if (block.executed > limit) stop(warp, limit, 'of its block');
  if (launch.executedInVain > SHARE_IN_VAIN * limit)
    stop(warp, SHARE_IN_VAIN * limit, 'in which all threads have only waited');
  if (launch.executedSinceBlockEnded > LIMITS_OF_A_GRID * limit)
    stop(warp, LIMITS_OF_A_GRID * limit, 'in which no block has ended');
}
