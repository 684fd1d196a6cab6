/** Skips whole blocks. Those on the SMs go on being timed, and the next to start are those after the gap. */
import type { Measured } from './place';
import type { SampledLaunch } from './sampled-launch';
import type { Window } from './window';

const WHOLE_BLOCK_INSTRUCTIONS = 4096;
/** Besides those that warm L2. In these, the blocks that were resident give way to ones from after the leap. */
const KEPT_WAVES = 3;

export function skipBlocks(sampled: SampledLaunch, window: Window, count: number, report: () => void): void {
  const { launch, warmer } = sampled;
  const { supply } = launch;
  const blocksInWindow = window.instructions / sampled.blockLength(window);
  const warmed = Math.min(count, Math.floor(warmer.windowsToWarm(window) * blocksInWindow));
  supply.skipBlocks(count - warmed, report);
  const sms = [...launch.tenancies.keys()];
  for (let i = 0, feed; i < warmed && (feed = supply.next()); i++)
    while (!feed.source.ended) feed.passOver(WHOLE_BLOCK_INSTRUCTIONS, warmer.of(feed.number, sms[i % sms.length]));
}

/**
 * Before fast-forwarding through many waves of long blocks, skips all but the last few whole. That is faster, and can be
 * shared among threads. Returns about how many of `mostCycles` they take.
 */
export function leapWaves({ sampled, window, untilBlock }: Measured, mostCycles: number, report: () => void): number {
  const { supply, residentBlocks } = sampled.launch;
  const waveCycles = (residentBlocks * sampled.blockLength(window) * window.cycles) / window.instructions;
  const toCome = (Math.min(untilBlock, supply.blockCount) - supply.taken) / residentBlocks;
  const kept = KEPT_WAVES + (sampled.warmer.windowsToWarm(window) * window.cycles) / waveCycles;
  const waves = Math.floor(Math.min(toCome, mostCycles / waveCycles) - kept);
  if (!(waves >= 1)) return 0;
  supply.skipBlocks(waves * residentBlocks, report);
  return waves * waveCycles;
}
