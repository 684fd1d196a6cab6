/** The use case: from a request to a simulated run. */
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { sum } from '../../../src-shared/collections';
import { InputError } from '../../../src-shared/diagnostic';
import type { SimulateRequest } from '../../../src-shared/jobs';
import type { EngineContext, RunDraft } from '../../engine';
import type { LaunchPlan } from '../../import/accel-sim-trace/kernel-list';
import { type Fallback, resolveConfiguration } from '../../simulator/config/resolve';
import { loadStoredRun, openPath, selectLaunches, type StoredRuns, type TracedRun } from './input';
import { simulatedRun } from './result';
import { timeRun, within } from './timing';

/** Below this size of files, starting a second thread costs more CPU time than the wait that it saves is worth. */
const PARALLEL_FROM_BYTES = 2 * 1024 * 1024;
/** Of the time from files to result. */
const READING_SHARE = 0.6;

export function fallbackOf({ kind, name, provenance, trace }: TracedRun): Fallback {
  const architecture = trace.kernels[0]?.header.architecture ?? 0;
  return kind === 'simulated' ? { architecture, name, ...provenance } : { architecture };
}

function readsInParallel(plan: LaunchPlan, { threads, sassFile }: SimulateRequest, workspace: StoredRuns): boolean {
  // A listing is matched against a kernel's whole code, which is known only once it has been read.
  if (workspace.path === '' || sassFile !== undefined) return false;
  if (threads !== undefined) return threads > 1;
  const bytes = sum(plan.launches, ({ path }) => statSync(path, { throwIfNoEntry: false })?.size);
  return availableParallelism() > 1 && bytes >= PARALLEL_FROM_BYTES;
}

function refuseDump({ dumpBuffersDir }: SimulateRequest): void {
  if (dumpBuffersDir !== undefined) throw new InputError('only a launch file has buffers to dump');
}

async function withListing(run: TracedRun, sassFile: string | undefined): Promise<TracedRun> {
  if (sassFile === undefined) return run;
  const { applyListing } = await import('../../simulator/decode/sass-listing');
  const { kernels, diagnostics } = await applyListing(sassFile, run.trace.kernels);
  return { ...run, trace: { ...run.trace, kernels }, diagnostics: [...run.diagnostics, ...diagnostics] };
}

async function simulateRun(input: TracedRun, request: SimulateRequest, context: EngineContext): Promise<RunDraft> {
  const gpu = await resolveConfiguration(request, fallbackOf(input));
  const run = await withListing(input, request.sassFile);
  const parentRunId = 'runId' in request.input ? request.input.runId : undefined;
  return simulatedRun(run, timeRun(run, gpu.configuration, context), gpu, parentRunId);
}

export async function simulate(
  request: SimulateRequest,
  context: EngineContext,
  workspace: StoredRuns,
): Promise<RunDraft> {
  const { input, kernels } = request;
  if ('runId' in input) {
    refuseDump(request);
    return simulateRun(selectLaunches(loadStoredRun(input.runId, workspace), kernels), request, context);
  }
  // A mistake in the configuration is reported before the trace is read.
  await resolveConfiguration(request);
  const reading = within(context, 0, READING_SHARE);
  const simulating = within(context, READING_SHARE, 1);
  const opened = await openPath(input.path, request, reading);
  if (!('run' in opened) || opened.run.format !== 'launch-file') refuseDump(request);
  if ('run' in opened) return simulateRun(opened.run, request, simulating);
  if (readsInParallel(opened.plan, request, workspace)) {
    return (await import('./beside-parser')).simulateBesideParser(opened.plan, request, context, workspace.path);
  }
  const { readLaunches } = await import('../../import/accel-sim-trace/read-launches');
  return simulateRun(await readLaunches(opened.plan, reading, { kernels }), request, simulating);
}
