/** What a run tells of the GPU that it was measured or simulated on. */
import type { RunContent } from '../run';

/** NaN where the run does not tell. */
export function smCountOf({ provenance: { configuration } }: RunContent): number {
  return Number(configuration?.['sm.count'] ?? configuration?.['device.multiprocessor_count']);
}

/** Names of devices are free text, so only the number of SMs is taken as proof. */
export function areOtherMachines(a: RunContent, b: RunContent): boolean {
  return Math.abs(smCountOf(a) - smCountOf(b)) > 0;
}

/** Simulated with what the copies and launches before left in the caches. */
export function hasWarmCaches({ provenance }: RunContent): boolean {
  return provenance.configuration?.['launch.coldCaches'] === false;
}
