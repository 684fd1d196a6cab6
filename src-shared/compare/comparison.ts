import type { Run } from '../run';
import { alignKernels, alignLayers, type KernelGroup, type LayerRow } from './align';
import { type ErrorSummary, errorTable, pairWithMeasured } from './correlation';
import { explainDifferences, type Explanation } from './explain';
import {
  compareExtras,
  compareMetrics,
  type ConfigurationRow,
  configurationDifferences,
  type ValueRow,
  wholeRun,
} from './values';

/** All that `warpscope compare` tells. Arrays of values have one entry for each of `runs`; the first is the baseline. */
export interface Comparison {
  runs: Pick<Run, 'id' | 'name' | 'workload' | 'kind' | 'status'>[];
  metrics: ValueRow[];
  extras: ValueRow[];
  kernels: KernelGroup[];
  layers: LayerRow[];
  configuration: ConfigurationRow[];
  explanations: Explanation[];
  /** Simulated runs against measured ones. */
  accuracy: { simulatedId: number; measuredId: number; errors: ErrorSummary[] }[];
}

export function compareRuns(runs: readonly Run[]): Comparison {
  const kernels = alignKernels(runs);
  return {
    runs: runs.map(({ id, name, workload, kind, status }) => ({ id, name, workload, kind, status })),
    metrics: compareMetrics(runs),
    extras: compareExtras(runs.map(wholeRun)),
    kernels,
    layers: alignLayers(runs),
    configuration: configurationDifferences(runs),
    explanations: explainDifferences(runs, kernels),
    accuracy: pairWithMeasured(runs, kernels).map((pairing) => ({
      simulatedId: runs[pairing.simulated].id,
      measuredId: runs[pairing.measured].id,
      errors: errorTable(runs, kernels, pairing),
    })),
  };
}
