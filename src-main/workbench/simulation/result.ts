/** Joins a traced run and its timings into a simulated run. */
import type { Diagnostic } from '../../../src-shared/diagnostic';
import type { Kernel } from '../../../src-shared/kernel';
import { totalMetrics, withDerived } from '../../../src-shared/metric-totals';
import { type MetricKey, METRICS } from '../../../src-shared/metrics';
import { listingOrder } from '../../analysis/profile/kernel-profile';
import type { RunDraft } from '../../engine';
import { peaksOf, type ResolvedGpu } from '../../simulator/config/resolve';
import type { KernelTiming } from '../../simulator/gpu-model';
import { MODEL_VERSION } from '../../simulator/version';
import type { KernelTrace } from '../../trace/model';
import { instructionText } from '../../trace/registers';
import type { TracedRun } from './input';

function timed(kernel: Kernel, { instructions }: KernelTrace, timing: KernelTiming): Kernel {
  const { stalls, occupancy, timeline, blocks } = timing;
  // The kernel may have been simulated before, and its rates must then follow the new counts.
  const counts = Object.entries(kernel.metrics).filter(([key]) => METRICS[key as MetricKey].total !== 'derived');
  const listing = kernel.details?.listing && {
    ...kernel.details.listing,
    text: listingOrder(instructions).map((index) => instructionText(instructions[index])),
    stalls: timing.stallsByRow,
  };
  return {
    ...kernel,
    metrics: withDerived({ ...Object.fromEntries(counts), ...timing.metrics }),
    stalls,
    occupancy,
    details: { ...kernel.details, listing, timeline, blocks },
  };
}

function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  return [...new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic])).values()];
}

export function simulatedRun(
  run: TracedRun,
  timings: KernelTiming[],
  gpu: ResolvedGpu,
  parentRunId?: number,
): RunDraft {
  const kernels = run.kernels.map((kernel, i) => timed(kernel, run.trace.kernels[i], timings[i]));
  const { workload, format, status, trace } = run;
  return {
    name: `${workload} on ${gpu.label}`,
    workload,
    format,
    kind: 'simulated',
    status,
    metrics: totalMetrics(kernels),
    kernels,
    layers: [],
    levels: [],
    diagnostics: distinct([
      ...run.diagnostics,
      ...gpu.diagnostics,
      ...timings.flatMap(({ diagnostics }) => diagnostics),
    ]),
    provenance: {
      sources: run.provenance.sources,
      tool: `Warpscope GPU model ${MODEL_VERSION}`,
      device: gpu.device,
      configuration: gpu.configuration,
      peaks: peaksOf(gpu.configuration),
      ...(parentRunId !== undefined && { parentRunId }),
    },
    trace,
  };
}
