import { compareRuns, type Comparison } from '../../src-shared/compare/comparison';
import { detailsWanted, findFindings } from '../../src-shared/findings';
import type { Finding } from '../../src-shared/findings/finding';
import type { Run } from '../../src-shared/run';
import type { Workbench } from './workbench';

/** Copies of the runs that carry the details of the few launches in which findings and explanations name PCs. */
function withTellingDetails(workbench: Workbench, runs: readonly Run[]): Run[] {
  const wanted = detailsWanted(runs);
  return runs.map((run) => {
    const kernels = [...run.kernels];
    for (const { runId, kernelIndex } of wanted) {
      if (runId !== run.id) continue;
      kernels[kernelIndex] = { ...kernels[kernelIndex], details: workbench.loadKernelDetails(runId, kernelIndex) };
    }
    return { ...run, kernels };
  });
}

export function findingsOf(workbench: Workbench, run: Run): Finding[] {
  return findFindings(withTellingDetails(workbench, [run]));
}

/** The first run is the baseline. */
export function compareStoredRuns(workbench: Workbench, runs: readonly Run[]): Comparison & { findings: Finding[] } {
  const detailed = withTellingDetails(workbench, runs);
  const comparison = compareRuns(detailed);
  return { ...comparison, findings: findFindings(detailed, comparison.kernels) };
}
