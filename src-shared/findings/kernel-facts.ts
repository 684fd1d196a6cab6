/** What the rules about a kernel look at. */
import { maxBy, sum, topBy } from '../collections';
import type { FoldedKernel, KernelGroup } from '../compare/align';
import { formatPc } from '../format';
import type { Kernel, Listing } from '../kernel';
import { shortKernelName } from '../kernel-name';
import { type MetricKey, METRICS, type Metrics } from '../metrics';
import type { Run } from '../run';
import { leadingMetric } from '../selection/alignment';

export interface Launch extends Kernel {
  kernelIndex: number;
}

export interface KernelFacts {
  run: Run;
  group: KernelGroup;
  /** Over all its launches. */
  totals: FoldedKernel;
  /** Of the run's cost, by `costMetric`. */
  share: number;
  costMetric: MetricKey;
  /** Launches of one kernel can differ widely, so a rule points to the one that shows its subject best. */
  launches: Record<'costliest' | 'mostSectors' | 'mostConflicts', Launch>;
}

const MOST_KERNELS = 6;
/** Mending a kernel that costs less cannot matter. */
const SMALLEST_SHARE = 0.03;

/** Sectors beyond the four of a coalesced 4-byte request. */
function extraSectors(m: Metrics): number {
  return (
    (m.globalLoadSectors ?? 0) +
    (m.globalStoreSectors ?? 0) -
    4 * ((m.globalLoadRequests ?? 0) + (m.globalStoreRequests ?? 0))
  );
}

/** The kernels that matter in the run at `position`, costliest first. */
export function kernelFacts(runs: readonly Run[], groups: readonly KernelGroup[], position: number): KernelFacts[] {
  const run = runs[position];
  const costMetric = leadingMetric([run]);
  // A kernel has no share of a mean, such as power.
  if (METRICS[costMetric].total !== 'sum') return [];
  const own = groups.flatMap((group) => {
    const totals = group.runs[position];
    const share = (totals?.metrics[costMetric] ?? 0) / (run.metrics[costMetric] || 1);
    return totals && share >= SMALLEST_SHARE ? [{ group, totals, share }] : [];
  });
  return topBy(own, MOST_KERNELS, ({ share }) => share).map(({ group, totals, share }) => {
    const costliest = maxBy(totals.kernelIndices, (index) => run.kernels[index].metrics[costMetric] ?? 0) ?? 0;
    const launchWithMost = (count: (metrics: Metrics) => number): Launch => {
      const candidates = [costliest, ...totals.kernelIndices];
      const kernelIndex = maxBy(candidates, (index) => Math.max(0, count(run.kernels[index].metrics))) ?? costliest;
      return { ...run.kernels[kernelIndex], kernelIndex };
    };
    const launches = {
      costliest: { ...run.kernels[costliest], kernelIndex: costliest },
      mostSectors: launchWithMost(extraSectors),
      mostConflicts: launchWithMost((metrics) => metrics.sharedBankConflicts ?? 0),
    };
    return { run, group, totals, share, costMetric, launches };
  });
}

/** The row of the listing with the highest positive score, and its share of all rows' scores. */
export function worstRow(
  listing: Listing,
  scoreOf: (row: number) => number,
): { row: number; share: number } | undefined {
  const scores = listing.pc.map((_, row) => Math.max(0, scoreOf(row)));
  const row = maxBy(scores.keys(), (at) => scores[at]);
  return row === undefined || scores[row] === 0 ? undefined : { row, share: scores[row] / sum(scores, Number) };
}

/** NVBit's own memory tracer prints none, and its instructions are told apart by their opcodes alone. */
export function hasPcs(pcs: readonly number[]): boolean {
  return pcs.some((pc) => pc !== 0);
}

/** "STG.E at 0x01a0 (line 12)" */
export function instructionName(listing: Listing, row: number): string {
  const line = listing.line?.[row];
  return `${listing.opcode[row]}${hasPcs(listing.pc) ? ` at ${formatPc(listing.pc[row])}` : ''}${line ? ` (line ${line})` : ''}`;
}

/** "launch 5 of 9": launches are counted within their kernel. Empty for a kernel that is launched once. */
function ordinalOf(kernelIndices: number[], kernelIndex: number): string {
  return kernelIndices.length > 1 ? `launch ${kernelIndices.indexOf(kernelIndex) + 1} of ${kernelIndices.length}` : '';
}

/** For evidence that comes from one launch of several. */
export function inLaunch({ totals }: KernelFacts, { kernelIndex }: Launch): string {
  const ordinal = ordinalOf(totals.kernelIndices, kernelIndex);
  return ordinal && ` in ${ordinal}`;
}

/** "expand, launch 5 of 9" */
export function launchName({ kernels }: Run, kernelIndex: number): string {
  const { displayName } = kernels[kernelIndex];
  const indices = [...kernels.keys()].filter((index) => kernels[index].displayName === displayName);
  return [shortKernelName(displayName), ordinalOf(indices, kernelIndex)].filter(Boolean).join(', ');
}
