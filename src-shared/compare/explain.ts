/** Breaks the difference between a run and the baseline down by kernel, stall reason, PC and configuration. */
import { entryOf, maxBy, sum, topBy } from '../collections';
import type { Listing } from '../kernel';
import type { MetricKey } from '../metrics';
import type { Run } from '../run';
import { STALL_REASON_KEYS, type StallReason } from '../stalls';
import { alignLaunches, alignLayers, type KernelGroup } from './align';
import { clocksDiffer, cycleLength } from './machines';
import { repeatsWorkloads } from './normalise';
import { type ConfigurationRow, configurationDifferences } from './values';

/** One part's value in the baseline and in the other run; 0 where a run lacks the part. */
export interface Contribution {
  baseline: number;
  value: number;
  /** Of the net change over all parts. It is negative for a part that moved against the rest. */
  share: number;
}

export interface Explanation {
  baselineId: number;
  runId: number;
  metric: MetricKey;
  baseline: number;
  value: number;
  /** Each list holds the parts that changed most, largest first. */
  kernels: (Contribution & { name: string; onlyIn?: 'baseline' | 'run' })[];
  layers: (Contribution & { name: string })[];
  /** Energy by level of the accelerator. */
  levels: (Contribution & { name: string })[];
  /** Warp-cycles, over the kernels that both runs have. Where time is compared, in cycles of the baseline's clock. */
  stalls: (Contribution & { reason: StallReason })[];
  /** The launch that changed most, within the kernel that did. `pcs` needs the details of both. */
  launch?: { baselineIndex: number; kernelIndex: number };
  /** Warp-cycles spent at each instruction of that launch. Empty unless both ran the same code. */
  pcs: (Contribution & { pc: number; text: string })[];
  configuration: ConfigurationRow[];
}

const MOST_PARTS = 8;
const COST_METRICS: MetricKey[] = ['energyPj', 'cycles', 'durationNs', 'warpInstructions', 'memoryRequests'];

/** The best measure of cost that both have. */
function costMetric(baseline: Run, run: Run): MetricKey | undefined {
  if (clocksDiffer(baseline, run)) return 'durationNs';
  const candidates = run.kind === 'accelerator' ? COST_METRICS : COST_METRICS.slice(1);
  return candidates.find((key) => baseline.metrics[key] !== undefined && run.metrics[key] !== undefined);
}

function largestChanges<T extends Omit<Contribution, 'share'>>(parts: T[]): (T & Contribution)[] {
  const change = (part: T): number => part.value - part.baseline;
  const net = sum(parts, change);
  const changed = parts.filter((part) => change(part) !== 0);
  return topBy(changed, MOST_PARTS, (part) => Math.abs(change(part))).map((part) => ({
    ...part,
    share: net === 0 ? 0 : change(part) / net,
  }));
}

function stallChanges(groups: KernelGroup[], scale: number): Explanation['stalls'] {
  const shared = groups.filter(({ runs }) => runs[0]?.stalls && runs[1]?.stalls);
  const total = (run: number, reason: StallReason): number => sum(shared, ({ runs }) => runs[run]?.stalls?.[reason]);
  return largestChanges(
    STALL_REASON_KEYS.map((reason) => ({ reason, baseline: total(0, reason), value: total(1, reason) * scale })),
  );
}

function pcChanges(before: Listing | undefined, after: Listing | undefined, scale: number): Explanation['pcs'] {
  if (!before?.stalls || !after?.stalls) return [];
  const rows = new Map<number, { pc: number; opcode: string; text: string; baseline: number; value: number }>();
  for (const [listing, side] of [
    [after, 'value'],
    [before, 'baseline'],
  ] as const) {
    const columns = Object.values(listing.stalls ?? {});
    for (const [at, pc] of listing.pc.entries()) {
      const opcode = listing.opcode[at];
      const row = entryOf(rows, pc, () => ({ pc, opcode, text: listing.text[at], baseline: 0, value: 0 }));
      if (row.opcode !== opcode) return [];
      row[side] += sum(columns, (column) => column[at]);
    }
  }
  return largestChanges(
    [...rows.values()].map(({ pc, text, baseline, value }) => ({ pc, text, baseline, value: value * scale })),
  );
}

function launchChanges(
  pair: Run[],
  groups: KernelGroup[],
  metric: MetricKey,
  scale: number,
): Pick<Explanation, 'launch' | 'pcs'> {
  const gap = (a = 0, b = 0): number => Math.abs(a - b);
  const shared = groups.filter(({ runs }) => runs[0] && runs[1]);
  const group = maxBy(shared, ({ runs }) => gap(runs[0]?.metrics[metric], runs[1]?.metrics[metric]));
  const launches = (group ? alignLaunches(pair, group) : []).flatMap(([a, b]) =>
    a === null || b === null ? [] : [{ baselineIndex: a, kernelIndex: b }],
  );
  const [before, after] = pair.map((run) => run.kernels);
  const launch = maxBy(launches, (l) =>
    gap(before[l.baselineIndex].metrics[metric], after[l.kernelIndex].metrics[metric]),
  );
  if (!launch) return { pcs: [] };
  return {
    launch,
    pcs: pcChanges(before[launch.baselineIndex].details?.listing, after[launch.kernelIndex].details?.listing, scale),
  };
}

function levelChanges(pair: Run[]): Explanation['levels'] {
  const [before, after] = pair.map((run) => new Map(run.levels.map((level) => [level.name, level.energyPj])));
  const names = [...new Set([...before.keys(), ...after.keys()])];
  return largestChanges(names.map((name) => ({ name, baseline: before.get(name) ?? 0, value: after.get(name) ?? 0 })));
}

function explain(pair: Run[], groups: KernelGroup[]): Explanation | undefined {
  const [baseline, run] = pair;
  const metric = costMetric(baseline, run);
  if (!metric) return undefined;
  const scale = (metric === 'durationNs' && cycleLength(baseline, run)) || 1;
  const layerCost = (side: number, index: number | null): number =>
    index === null ? 0 : (pair[side].layers[index].metrics[metric] ?? 0);
  return {
    baselineId: baseline.id,
    runId: run.id,
    metric,
    baseline: baseline.metrics[metric] ?? 0,
    value: run.metrics[metric] ?? 0,
    kernels: largestChanges(
      groups.map(({ name, runs: [a, b] }) => ({
        name,
        baseline: a?.metrics[metric] ?? 0,
        value: b?.metrics[metric] ?? 0,
        onlyIn: a && b ? undefined : a ? ('baseline' as const) : ('run' as const),
      })),
    ),
    layers: largestChanges(
      alignLayers(pair).map(({ name, runs }) => ({
        name,
        baseline: layerCost(0, runs[0]),
        value: layerCost(1, runs[1]),
      })),
    ),
    levels: levelChanges(pair),
    stalls: stallChanges(groups, scale),
    ...launchChanges(pair, groups, metric, scale),
    configuration: configurationDifferences(pair),
  };
}

/**
 * One explanation for each later run that shares a measure of cost with its baseline. That is the first run or, in a
 * selection of several workloads, the first comparable run of its own workload.
 */
export function explainDifferences(runs: readonly Run[], groups: readonly KernelGroup[]): Explanation[] {
  const repeats = repeatsWorkloads(runs);
  return runs.flatMap((run, position) => {
    const earlier = runs.slice(0, position).filter((other) => costMetric(other, run));
    const own = earlier.find((other) => other.workload === run.workload);
    const related = (other: Run): boolean => groups.some((g) => g.runs[runs.indexOf(other)] && g.runs[position]);
    const baseline = own ?? earlier.slice(0, 1).find((first) => !repeats || related(first));
    if (!baseline) return [];
    const from = runs.indexOf(baseline);
    const pairs = groups.map(({ name, runs }) => ({ name, runs: [runs[from], runs[position]] }));
    return (
      explain(
        [baseline, run],
        pairs.filter(({ runs }) => runs[0] ?? runs[1]),
      ) ?? []
    );
  });
}
