/** Finds what a path or a run number gives to simulate. */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../src-shared/diagnostic';
import type { SimulateRequest } from '../../../src-shared/jobs';
import { totalMetrics } from '../../../src-shared/metric-totals';
import type { EngineContext, RunDraft } from '../../engine';
import type { LaunchPlan } from '../../import/accel-sim-trace/kernel-list';
import { KernelSelection } from '../../trace/kernel-selection';
import type { RunTrace } from '../../trace/model';

export interface TracedRun extends RunDraft {
  trace: RunTrace;
}

export interface StoredRuns {
  /** Empty where other threads cannot open the workspace. */
  path: string;
  /** With its trace and its kernels' details. */
  loadDraft(runId: number): RunDraft;
}

const NOT_SIMULABLE =
  'only a kernel list, an Accel-Sim trace, their folder, a launch file or a run made from one can be simulated';

/** These do not pass to a run that is simulated from the one that has them. */
const OF_ONE_SIMULATION = [
  'trace-lacks-detail',
  'block-does-not-fit',
  'barrier-never-completes',
  'options-ignored',
  'listing-does-not-match',
  'no-such-launch',
];

function traced(run: RunDraft, what: string): TracedRun {
  const { trace } = run;
  if (trace?.kind === 'sass') return { ...run, trace };
  const lacks = trace ? 'traces memory instructions alone' : 'holds no instruction trace';
  throw new InputError(`${what} ${lacks}; ${NOT_SIMULABLE}`);
}

/** Copies made before a launch that is left out go before the next one that is kept. */
export function selectLaunches(run: TracedRun, specification: string | undefined): TracedRun {
  if (specification === undefined) return run;
  const selection = new KernelSelection(specification);
  const kept = run.kernels.flatMap(({ name, displayName }, i) =>
    selection.includes(i + 1, [name, displayName]) ? [i] : [],
  );
  if (kept.length === 0) throw selection.nothingPicked(run.kernels.length);
  const kernels = kept.map((i) => run.kernels[i]);
  let position = 0;
  const copies = run.trace.copies.map((copy) => {
    while (kept[position] < copy.beforeKernel) position++;
    return { ...copy, beforeKernel: position };
  });
  const trace = { ...run.trace, kernels: kept.map((i) => run.trace.kernels[i]), copies };
  return {
    ...run,
    kernels,
    metrics: totalMetrics(kernels),
    trace,
    diagnostics: [...run.diagnostics, ...selection.idleItems()],
  };
}

export function loadStoredRun(runId: number, workspace: StoredRuns): TracedRun {
  const run = traced(workspace.loadDraft(runId), `run ${runId}`);
  return { ...run, diagnostics: run.diagnostics.filter(({ code }) => !OF_ONE_SIMULATION.includes(code)) };
}

/** In a folder: the grouped list, the raw list, a launch file, or the same in `traces`. */
function fileIn(folder: string): string | undefined {
  const names = readdirSync(folder).sort();
  const [name] = [/^kernelslist.*\.g(\.\w+)?$/i, /^kernelslist/i, /^traces$/i, /^launch\.(json|ya?ml)$/i].flatMap(
    (pattern) => names.filter((each) => pattern.test(each)),
  );
  return name === undefined ? undefined : locate(join(folder, name));
}

function locate(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? fileIn(path) : path;
}

/** Trace files are planned and not yet read, so that they can be simulated while they are. */
export async function openPath(
  path: string,
  { dumpBuffersDir, kernels }: SimulateRequest,
  context: EngineContext,
): Promise<{ run: TracedRun } | { plan: LaunchPlan }> {
  const file = locate(path);
  const { executableKind } = await import('../input-kinds');
  const kind = file === undefined ? undefined : await executableKind(file);
  if (file !== undefined && kind === 'launch') {
    const run = await (await import('../../ptx')).executeLaunchFile(file, { dumpBuffersDir }, context);
    return { run: selectLaunches(traced(run, file), kernels) };
  }
  if (kind === 'ptx') {
    throw new InputError('PTX needs a launch file that names its grid and arguments; `warpscope import` drafts one', {
      file,
    });
  }
  const plan = file === undefined ? undefined : await (await import('../../import/accel-sim-trace/plan')).planOf(file);
  if (plan) return { plan };

  // An archive, or traces with no list: whatever an import makes of it, if that is one traced run.
  const { drafts, failures } = await (
    await import('../../import/import-paths')
  ).importPaths({ paths: [path] }, context);
  const simulable = drafts.filter(({ trace }) => trace?.kind === 'sass');
  if (simulable.length > 1) throw new InputError(`holds ${simulable.length} traces; name one of them`, { file: path });
  if (drafts.length === 0) throw failures[0];
  return { run: selectLaunches(traced(simulable[0] ?? drafts[0], path), kernels) };
}
