import { maxBy } from '../collections';
import { alignKernels, alignLayers, type Fold, type KernelGroup, type LayerRow } from '../compare/align';
import { clocksDiffer } from '../compare/machines';
import type { MetricKey } from '../metrics';
import type { Run } from '../run';

/** The runs that are shown together, the baseline first, with their kernels and layers lined up. */
export interface Alignment {
  runs: readonly Run[];
  groups: KernelGroup[];
  layers: LayerRow[];
}

export function align(runs: readonly Run[], fold?: Fold): Alignment {
  return { runs, groups: alignKernels(runs, fold), layers: alignLayers(runs) };
}

const COST_METRICS: MetricKey[] = [
  'energyPj',
  'cycles',
  'durationNs',
  'warpInstructions',
  'threadInstructions',
  'memoryRequests',
  'eventsPerSecond',
  'powerW',
];

/** What the runs are best ranked by: the first of these measures that half of them have, or else the commonest. */
export function leadingMetric(runs: readonly Pick<Run, 'metrics'>[]): MetricKey {
  const enough = Math.max(2, runs.length / 2);
  const holders = (key: MetricKey): number => runs.filter((run) => run.metrics[key] !== undefined).length;
  return maxBy(COST_METRICS, (key) => Math.min(holders(key), enough)) ?? 'cycles';
}

/** What the runs are best compared by. Cycles of different lengths would make the slower clock look better. */
export function comparedMetric(runs: readonly Run[]): MetricKey {
  const metric = leadingMetric(runs);
  const timed = runs.filter((run) => run.metrics.cycles !== undefined);
  const areAllTimed = timed.every((run) => run.metrics.durationNs !== undefined);
  return metric === 'cycles' && areAllTimed && timed.some((run) => clocksDiffer(timed[0], run)) ? 'durationNs' : metric;
}

/** The runs' names, with the id added where two share one. */
export function runLabels(runs: readonly Pick<Run, 'id' | 'name'>[]): string[] {
  const byName = Map.groupBy(runs, (run) => run.name);
  return runs.map(({ id, name }) => (byName.get(name)?.length === 1 ? name : `${name} #${id}`));
}

/** "H100" of "bfs on H100" or "bfs · H100", for where the workload goes without saying. */
export function withoutWorkload(name: string, workload: string): string {
  const rest = name.startsWith(workload) ? /^(?: on | · |: | )(.+)/.exec(name.slice(workload.length)) : null;
  return rest?.[1] ?? name;
}

/** For narrow columns, which would otherwise show nothing but what all the names have in common. */
export function shortRunLabels(runs: readonly Pick<Run, 'id' | 'name' | 'workload'>[]): string[] {
  const oneWorkload = runs.length > 1 && runs.every((run) => run.workload === runs[0].workload);
  const pieces = runs.map(({ name, workload }) => (oneWorkload ? withoutWorkload(name, workload) : name).split(' · '));
  const common = pieces[0]?.filter((piece) => pieces.every((own) => own.includes(piece)));
  const distinct = pieces.map((own) => own.filter((piece) => !common.includes(piece)));
  const kept = distinct.every((own) => own.length > 0) ? distinct : pieces;
  return runLabels(runs.map(({ id }, at) => ({ id, name: kept[at].join(' · ') })));
}
