/** How close simulated runs come to measured ones. */
import { maxBy, sum } from '../collections';
import { totalMetrics } from '../metric-totals';
import { METRIC_KEYS, type MetricKey, METRICS, type Metrics } from '../metrics';
import type { Run } from '../run';
import { alignLaunches, type KernelGroup } from './align';
import { areOtherMachines } from './machines';

export interface CorrelationPoint {
  name: string;
  /** In the simulated run. */
  kernelIndex: number;
  measured: number;
  simulated: number;
}

export interface ErrorSummary {
  metric: MetricKey;
  /** Points that both runs have. */
  count: number;
  /** Over all those points. */
  measured: number;
  simulated: number;
  /** Σ|simulated − measured| / Σ measured, so errors never cancel. Null where nothing was measured but zeros. */
  error: number | null;
  /** Pearson's r. Null for fewer than three points, or where a side is constant. */
  correlation: number | null;
}

/** A simulated run and the measurement that it should reproduce, as positions among the runs. */
export interface Pairing {
  simulated: number;
  measured: number;
}

interface MatchedLaunch {
  name: string;
  kernelIndex: number;
  measured: Metrics;
  simulated: Metrics;
}

/**
 * Gives each simulated run the measured run of its own workload or, failing that, the one with most of its kernels.
 * A model of another GPU is not meant to match the measurement, and has no error.
 */
export function pairWithMeasured(runs: readonly Run[], groups: readonly KernelGroup[]): Pairing[] {
  const positions = (kind: Run['kind']): number[] => [...runs.keys()].filter((run) => runs[run].kind === kind);
  return positions('simulated').flatMap((simulated) => {
    const own = groups.filter((group) => group.runs[simulated]);
    const measured = maxBy(positions('measured'), (candidate) => {
      const shared = own.filter((group) => group.runs[candidate]).length;
      if (shared === 0 || areOtherMachines(runs[simulated], runs[candidate])) return -Infinity;
      return shared + (runs[candidate].workload === runs[simulated].workload ? own.length : 0);
    });
    return measured === undefined ? [] : [{ simulated, measured }];
  });
}

/** For each measured run, the first simulation of it. Later ones are as a rule what-ifs, not meant to match. */
export function firstPairings(runs: readonly Run[], groups: readonly KernelGroup[]): Pairing[] {
  return [...Map.groupBy(pairWithMeasured(runs, groups), ({ measured }) => measured).values()].map(([first]) => first);
}

function meanLaunch({ metrics, calls }: { metrics: Metrics; calls: number }): Metrics {
  const keys = Object.keys(metrics) as MetricKey[];
  return Object.fromEntries(keys.map((key) => [key, (metrics[key] ?? 0) / (METRICS[key].total === 'sum' ? calls : 1)]));
}

/** Launch against launch. Where one side is a summary, mean launch against mean launch. */
function matchLaunches(runs: readonly Run[], groups: readonly KernelGroup[], pairing: Pairing): MatchedLaunch[] {
  const pair = [runs[pairing.measured], runs[pairing.simulated]];
  return groups.flatMap(({ name, runs: folded }) => {
    const [measured, simulated] = [folded[pairing.measured], folded[pairing.simulated]];
    if (!measured || !simulated) return [];
    const launches = alignLaunches(pair, { name, runs: [measured, simulated] }).flatMap(([m, s]) =>
      m === null || s === null
        ? []
        : [{ name, kernelIndex: s, measured: pair[0].kernels[m].metrics, simulated: pair[1].kernels[s].metrics }],
    );
    if (launches.length > 0) return launches;
    const [kernelIndex] = simulated.kernelIndices;
    return [{ name, kernelIndex, measured: meanLaunch(measured), simulated: meanLaunch(simulated) }];
  });
}

function pointsOf(launches: MatchedLaunch[], metric: MetricKey): CorrelationPoint[] {
  const points: CorrelationPoint[] = [];
  for (const { name, kernelIndex, ...sides } of launches) {
    const [measured, simulated] = [sides.measured[metric], sides.simulated[metric]];
    if (measured !== undefined && simulated !== undefined) points.push({ name, kernelIndex, measured, simulated });
  }
  return points;
}

/** The points of a correlation plot. */
export function correlationPoints(
  runs: readonly Run[],
  groups: readonly KernelGroup[],
  pairing: Pairing,
  metric: MetricKey,
): CorrelationPoint[] {
  return pointsOf(matchLaunches(runs, groups, pairing), metric);
}

function pearson(points: CorrelationPoint[], meanMeasured: number, meanSimulated: number): number | null {
  const covariance = sum(points, (p) => (p.measured - meanMeasured) * (p.simulated - meanSimulated));
  const spread =
    sum(points, (p) => (p.measured - meanMeasured) ** 2) * sum(points, (p) => (p.simulated - meanSimulated) ** 2);
  return points.length < 3 || spread === 0 ? null : covariance / Math.sqrt(spread);
}

/** `points` must not be empty. They may come from any number of pairings. */
export function summariseError(points: CorrelationPoint[], metric: MetricKey): ErrorSummary {
  const count = points.length;
  const measured = sum(points, (point) => point.measured);
  const simulated = sum(points, (point) => point.simulated);
  const divisor = METRICS[metric].total === 'sum' ? 1 : count;
  return {
    metric,
    count,
    measured: measured / divisor,
    simulated: simulated / divisor,
    error: measured === 0 ? null : sum(points, (point) => Math.abs(point.simulated - point.measured)) / measured,
    correlation: pearson(points, measured / count, simulated / count),
  };
}

/** A row for each metric that both runs have. */
export function errorTable(runs: readonly Run[], groups: readonly KernelGroup[], pairing: Pairing): ErrorSummary[] {
  const launches = matchLaunches(runs, groups, pairing);
  const [measured, simulated] = (['measured', 'simulated'] as const).map((side) =>
    totalMetrics(launches.map((launch) => ({ metrics: launch[side] }))),
  );
  return METRIC_KEYS.filter((metric) => measured[metric] !== undefined).flatMap((metric) => {
    const points = pointsOf(launches, metric);
    if (points.length === 0) return [];
    const summary = summariseError(points, metric);
    // A rate is shown as everywhere else: that of the whole, not the mean of the launches'.
    const rates = { measured: measured[metric] ?? NaN, simulated: simulated[metric] ?? NaN };
    return [METRICS[metric].total === 'sum' ? summary : { ...summary, ...rates }];
  });
}
