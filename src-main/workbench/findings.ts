import { alignKernels } from '../../src-shared/compare/align';
import { compareRuns, type Comparison } from '../../src-shared/compare/comparison';
import { findFindings, withWantedDetails } from '../../src-shared/findings';
import type { Finding } from '../../src-shared/findings/finding';
import type { Run } from '../../src-shared/run';
import type { Workbench } from './workbench';

function withDetails(workbench: Workbench, runs: readonly Run[]): Run[] {
  return withWantedDetails(runs, alignKernels(runs), (id, kernelIndex) => workbench.loadKernelDetails(id, kernelIndex));
}

export function findingsOf(workbench: Workbench, run: Run): Finding[] {
  return findFindings(withDetails(workbench, [run]));
}

/** The first run is the baseline. */
export function compareStoredRuns(workbench: Workbench, runs: readonly Run[]): Comparison & { findings: Finding[] } {
  const detailed = withDetails(workbench, runs);
  const comparison = compareRuns(detailed);
  return { ...comparison, findings: findFindings(detailed, comparison.kernels) };
}
