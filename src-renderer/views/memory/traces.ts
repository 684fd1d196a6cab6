import type { SubjectRun } from '../../../src-shared/charts/subject';
import type { MemoryAnalysisRequest } from '../../../src-shared/memory-analysis';
import type { ViewProps } from '../../state/queries';

const MOST_TRACES = 6;

/** Runs that were simulated from one trace made the same accesses, so the first stands for them all. */
export function tracesOf({
  subject,
  summaries,
  origins,
  scope,
}: ViewProps): { run: SubjectRun; request: MemoryAnalysisRequest }[] {
  const traced = subject.runs.flatMap((run, at) => {
    const kernelIndex = scope.focus ? (subject.launch?.kernelIndices[at] ?? null) : undefined;
    const { traceKind, kernelCount, metrics, workload } = summaries[at];
    const identity = [
      workload,
      kernelCount,
      metrics.warpInstructions,
      metrics.globalLoadSectors,
      metrics.globalStoreSectors,
    ];
    return traceKind && kernelIndex !== null
      ? [{ run, request: { runId: origins[at].id, kernelIndex }, identity: identity.join() }]
      : [];
  });
  return [...Map.groupBy(traced, ({ identity }) => identity).values()].map(([first]) => first).slice(0, MOST_TRACES);
}
