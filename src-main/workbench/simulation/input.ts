/** Finds the feeder for a path or a stored run. */
import { readdirSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { sum } from '../../../src-shared/collections';
import { InputError } from '../../../src-shared/diagnostic';
import type { SimulateRequest } from '../../../src-shared/jobs';
import { totalMetrics } from '../../../src-shared/metric-totals';
import type { EngineContext, RunDraft } from '../../engine';
import type { LaunchPlan } from '../../import/accel-sim-trace/kernel-list';
import { resolveConfiguration } from '../../simulator/config/resolve';
import { KernelSelection } from '../../trace/kernel-selection';
import type { ProgramRecipe } from '../program/commands';
import { within } from './application';
import type { Feeder, TracedRun } from './feeders/feeder';
import type { PlanRecipe } from './feeders/plan-feeder';
import { traceFeeder } from './feeders/trace-feeder';

export interface StoredRuns {
  /** Empty where other threads cannot open the workspace. */
  path: string;
  /** With its trace and its kernels' details. */
  loadDraft(runId: number): RunDraft;
}

/** Below this size of files, starting a second thread costs more CPU time than the wait that it saves is worth. */
const PARALLEL_FROM_BYTES = 2 * 1024 * 1024;
/** Each launch is handed over in a transaction of its own, which costs more than reading a tiny one. */
const PARALLEL_FROM_BYTES_EACH = 16 * 1024;
/** Of the time from files to result. */
const READING_SHARE = 0.6;

const NOT_SIMULABLE =
  'only a kernel list, an Accel-Sim trace, their folder, a launch file or a run made from one can be simulated';

/** These do not pass to a run that is simulated from the one that has them. */
const OF_ONE_SIMULATION = [
  'trace-lacks-detail',
  'block-does-not-fit',
  'power-not-measured',
  'over-power-limit',
  'newer-than-every-preset',
  'tensor-memory-not-modelled',
  'barrier-never-completes',
  'options-ignored',
  'listing-does-not-match',
  'no-such-launch',
  'plugin-not-used',
];

function traced(run: RunDraft, what: string): TracedRun {
  const { trace } = run;
  if (trace?.kind === 'sass') return { ...run, trace };
  const lacks = trace ? 'traces memory instructions alone' : 'holds no instruction trace';
  throw new InputError(`${what} ${lacks}; ${NOT_SIMULABLE}`);
}

/** Copies made before a launch that is left out go before the next one that is kept. */
function selectLaunches(run: TracedRun, specification: string | undefined): TracedRun {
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

/** What lies at a path. Trace files are planned and not yet read, so that they can be simulated while they are. */
async function identify(path: string): Promise<{ launchFile: string } | { plan: LaunchPlan } | undefined> {
  const file = locate(path);
  if (file === undefined) return undefined;
  const kind = await (await import('../input-kinds')).executableKind(file);
  if (kind === 'launch') return { launchFile: file };
  if (kind === 'ptx') {
    throw new InputError('PTX needs a launch file that names its grid and arguments; `warpscope import` drafts one', {
      file,
    });
  }
  const plan = await (await import('../../import/accel-sim-trace/plan')).planOf(file);
  return plan && { plan };
}

/** An archive, or traces with no list: whatever an import makes of it, if that is one traced run. */
async function importTraced(path: string, context: EngineContext): Promise<TracedRun> {
  const { importPaths } = await import('../../import/import-paths');
  const { drafts, failures } = await importPaths({ paths: [path] }, context);
  const simulable = drafts.filter(({ trace }) => trace?.kind === 'sass');
  if (simulable.length > 1) throw new InputError(`holds ${simulable.length} traces; name one of them`, { file: path });
  if (drafts.length === 0) throw failures[0];
  return traced(simulable[0] ?? drafts[0], path);
}

async function readPlanned(plan: LaunchPlan, context: EngineContext, kernels?: string): Promise<TracedRun> {
  return (await import('../../import/accel-sim-trace/read-launches')).readLaunches(plan, context, { kernels });
}

/** Reads or executes what `simulate` would at this path, and times nothing. `listed` are the files of a kernel list. */
export async function readUntimed(path: string, context: EngineContext): Promise<{ run: TracedRun; listed: string[] }> {
  const found = await identify(path);
  if (!found) return { run: await importTraced(path, context), listed: [] };
  if ('plan' in found)
    return { run: await readPlanned(found.plan, context), listed: found.plan.launches.map((launch) => launch.path) };
  const { executeLaunchFile } = await import('./feeders/plan-feeder');
  return { run: await executeLaunchFile(found.launchFile, {}, context), listed: [] };
}

async function withListing(run: TracedRun, sassFile: string | undefined): Promise<TracedRun> {
  if (sassFile === undefined) return run;
  const { applyListing } = await import('../../simulator/decode/sass-listing');
  const { kernels, diagnostics } = await applyListing(sassFile, run.trace.kernels);
  return { ...run, trace: { ...run.trace, kernels }, diagnostics: [...run.diagnostics, ...diagnostics] };
}

function refuseListing({ sassFile }: Pick<SimulateRequest, 'sassFile'>): void {
  if (sassFile !== undefined) throw new InputError('a SASS listing goes with a recorded trace, and this input is PTX');
}

/** A run that keeps a recipe has no whole trace, and is executed again. */
export async function storedFeeder(
  run: TracedRun,
  request: Pick<SimulateRequest, 'kernels' | 'sassFile'>,
  { path }: StoredRuns,
): Promise<Feeder> {
  const recipe = run.trace.recipe?.document as PlanRecipe | ProgramRecipe | undefined;
  if (!recipe) return traceFeeder(await withListing(selectLaunches(run, request.kernels), request.sassFile), path);
  refuseListing(request);
  if (recipe.kind === 'program') return (await import('../program/replay')).programFeeder(run, request.kernels);
  return (await import('./feeders/plan-feeder')).planRecipeFeeder(run, recipe, request.kernels);
}

function readsInParallel(plan: LaunchPlan, { threads, sassFile }: SimulateRequest, workspace: StoredRuns): boolean {
  // A listing is matched against a kernel's whole code, which is known only once it has been read.
  if (workspace.path === '' || sassFile !== undefined) return false;
  if (threads !== undefined) return threads > 1;
  const bytes = sum(plan.launches, ({ path }) => statSync(path, { throwIfNoEntry: false })?.size);
  return (
    availableParallelism() > 1 &&
    bytes >= PARALLEL_FROM_BYTES &&
    bytes >= PARALLEL_FROM_BYTES_EACH * plan.launches.length
  );
}

export async function openFeeder(
  request: SimulateRequest,
  context: EngineContext,
  workspace: StoredRuns,
): Promise<Feeder> {
  const { input, kernels, sassFile, dumpBuffersDir } = request;
  const found = 'path' in input ? await identify(input.path) : undefined;
  if (found && 'launchFile' in found) {
    refuseListing(request);
    return (await import('./feeders/plan-feeder')).launchFileFeeder(found.launchFile, request);
  }
  if (dumpBuffersDir !== undefined) throw new InputError('only a launch file has buffers to dump');
  if ('runId' in input) return storedFeeder(loadStoredRun(input.runId, workspace), request, workspace);

  // A mistake in the configuration is reported before the trace is read.
  const { configuration } = await resolveConfiguration(request);
  if (found && !configuration['launch.traceStreams'] && readsInParallel(found.plan, request, workspace))
    return (await import('./feeders/parser-feeder')).parserFeeder({
      plan: found.plan,
      kernels,
      workspacePath: workspace.path,
    });
  const reading = within(context, 0, READING_SHARE);
  const run = found
    ? await readPlanned(found.plan, reading, kernels)
    : selectLaunches(await importTraced(input.path, reading), kernels);
  return traceFeeder(await withListing(run, sassFile), workspace.path, 1 - READING_SHARE);
}
