/** What a run tells of the GPU that it was measured or simulated on. */
import type { RunContent } from '../run';

const SAME_CLOCK_TOLERANCE = 0.02;

/** NaN where the run does not tell. */
export function smCountOf({ provenance: { configuration } }: RunContent): number {
  return Number(configuration?.['sm.count'] ?? configuration?.['device.multiprocessor_count']);
}

/** `V100` of "Quadro GV100", `2060` of "RTX 2060". */
function modelNumbers({ provenance: { device = '' } }: RunContent): string[] {
  return device.toUpperCase().match(/[A-Z]\d{2,3}(?!\d)|\d{4}/g) ?? [];
}

/** Only on evidence: other numbers of SMs or, where one is unknown, no model number in common. */
export function areOtherMachines(a: RunContent, b: RunContent): boolean {
  const gap = smCountOf(a) - smCountOf(b);
  if (!Number.isNaN(gap)) return gap !== 0;
  const [ours, theirs] = [a, b].map(modelNumbers);
  return ours.length > 0 && theirs.length > 0 && !ours.some((number) => theirs.includes(number));
}

/** How many of the baseline's cycles last as long as one of the run's; NaN where a clock is unknown. */
export function cycleLength(baseline: RunContent, run: RunContent): number {
  const [a, b] = [baseline, run].map(({ metrics }) => (metrics.cycles ?? NaN) / (metrics.durationNs ?? NaN));
  return a / b;
}

/** Whether only their times compare, not their cycles. A card's clock drifts, so its own model is never said to differ. */
export function clocksDiffer(a: RunContent, b: RunContent): boolean {
  const isModelOf = a.kind !== b.kind && !areOtherMachines(a, b);
  return !isModelOf && Math.abs(cycleLength(a, b) - 1) > SAME_CLOCK_TOLERANCE;
}

/** Simulated with what the copies and launches before left in the caches. */
export function hasWarmCaches({ provenance }: RunContent): boolean {
  return provenance.configuration?.['launch.coldCaches'] === false;
}
