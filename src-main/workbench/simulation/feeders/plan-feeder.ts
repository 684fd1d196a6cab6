/** Feeds a launch file, or the recipe that a stored run keeps of one, through the PTX executor. */
import { join } from 'node:path';
import type { SimulateRequest } from '../../../../src-shared/jobs';
import type { EngineContext } from '../../../engine';
import { checkOutputs } from '../../../io/output';
import { loadDemangler } from '../../../naming/demangle';
import { workloadOf } from '../../../naming/runs';
import { type Execution, Executor, type GpuFacts } from '../../../ptx/executor';
import { LoadedPlan, type PlannedLaunch } from '../../../ptx/launch/loaded-plan';
import { type LaunchPlan, type OpenPlan, readPlan, reopenPlan } from '../../../ptx/launch/plan';
import { reportOutput } from '../../../ptx/module/diagnosis';
import { drain } from '../../../trace/drain';
import { KernelSelection } from '../../../trace/kernel-selection';
import type { Application } from '../application';
import { ExecutedLaunches } from '../executed-launches';
import { DefaultStream, UNNAMED_STREAM } from './default-stream';
import { fallbackOf, type Fed, type Feeder, type TracedRun } from './feeder';
import { IndependentLaunches } from './independent-launches';

export interface PlanRecipe {
  kind: 'launch-file';
  plan: LaunchPlan;
  /** The positions in the plan of the run's launches. The others are executed, as these may need their results. */
  shown: number[];
}

type Options = Pick<SimulateRequest, 'kernels' | 'dumpBuffersDir'>;

/** A plan that is being run. `stored` is the run whose recipe it is. */
class PlanRun {
  readonly launches: ExecutedLaunches;
  readonly shown: Set<number>;
  readonly independent: IndependentLaunches;
  private output = '';
  private readonly whenEnded = new Map<Execution, (instructions?: number) => void>();
  private readonly selection: KernelSelection;

  private constructor(
    private readonly open: OpenPlan,
    readonly loaded: LoadedPlan,
    private readonly executor: Executor,
    facts: Partial<GpuFacts>,
    private readonly options: Options,
    private readonly context: EngineContext,
    private readonly stored?: TracedRun,
  ) {
    const offered = (stored?.trace.recipe?.document as PlanRecipe | undefined)?.shown ?? [...loaded.launches.keys()];
    const selection = (this.selection = new KernelSelection(options.kernels));
    const isPicked = (at: number, index: number): boolean => {
      const { name, displayName } = loaded.launches[at].kernel.signature;
      return selection.includes(index + 1, [name, displayName]);
    };
    this.shown = new Set(offered.filter(isPicked));
    if (this.shown.size === 0) throw selection.nothingPicked(offered.length);
    this.launches = new ExecutedLaunches(context.chunks);
    this.independent = new IndependentLaunches(open.plan, executor, facts);
  }

  static async load(
    open: OpenPlan,
    facts: Partial<GpuFacts>,
    options: Options,
    context: EngineContext,
    stored?: TracedRun,
  ): Promise<PlanRun> {
    context.progress({ fraction: 0, step: 'Compiling, and filling buffers' });
    const executor = new Executor(facts, await loadDemangler());
    const needsResults = options.dumpBuffersDir !== undefined;
    const loaded = await LoadedPlan.load(open, executor, { chunks: context.chunks, needsResults });
    if (options.dumpBuffersDir !== undefined) {
      const folder = options.dumpBuffersDir;
      await checkOutputs(loaded.buffers.map(({ name }) => join(folder, `${name}.bin`)));
    }
    return new PlanRun(open, loaded, executor, facts, options, context, stored);
  }

  /** Those after the last that is shown need not run, unless their results are wanted. */
  get planned(): PlannedLaunch[] {
    const { launches } = this.loaded;
    const named = this.open.plan.launches.map(({ stream }) => stream !== undefined);
    const count = this.options.dumpBuffersDir === undefined ? Math.max(...this.shown) + 1 : launches.length;
    const unnamed = named.includes(true) ? UNNAMED_STREAM : '0';
    return launches
      .slice(0, count)
      .map((each, at) => (named[at] ? each : { ...each, request: { ...each.request, stream: unnamed } }));
  }

  /** Gives nothing after a fault, and for a launch that is not shown, which it runs at once. */
  start(planned: PlannedLaunch, at: number): Execution | undefined {
    if (this.launches.hasFaulted) return undefined;
    const execution = this.executor.launch(planned.kernel, planned.request);
    const ended = this.independent.begin(at, planned, execution);
    if (this.shown.has(at)) {
      this.whenEnded.set(execution, ended);
      return execution;
    }
    drain(execution, () => false, this.progressOf(at));
    ended();
    this.launches.noteProblems(execution);
    return undefined;
  }

  ended(execution: Execution, instructions?: number): void {
    this.output += execution.output;
    this.whenEnded.get(execution)?.(instructions);
    this.whenEnded.delete(execution);
  }

  progressOf(at: number): (fraction: number) => void {
    const { launches } = this.loaded;
    const step = `Simulating ${launches[at].kernel.signature.displayName}`;
    return (fraction) => this.context.progress({ fraction: (at + fraction) / launches.length, step });
  }

  /** Where it is known from the stored run. */
  instructionsOf(at: number): number | undefined {
    const recipe = this.stored?.trace.recipe?.document as PlanRecipe | undefined;
    return recipe && this.stored?.kernels[recipe.shown.indexOf(at)]?.metrics.warpInstructions;
  }

  async finish(): Promise<Fed> {
    const { open, loaded, launches, stored, options } = this;
    if (options.dumpBuffersDir !== undefined) await loaded.dump(options.dumpBuffersDir);
    const kept = launches.isSampled ? await loaded.recipe(this.context.chunks) : undefined;
    const recipe = kept && {
      document: { kind: 'launch-file', plan: kept.document, shown: [...this.shown] } satisfies PlanRecipe,
      chunks: kept.chunks,
    };
    const identity = {
      workload: stored?.workload ?? workloadOf(open.plan.path),
      format: 'launch-file',
      provenance: { sources: stored?.provenance.sources ?? open.files, tool: loaded.tool },
      diagnostics: [...reportOutput(this.output), ...this.selection.idleItems()],
    };
    return launches.fed(identity, { copies: loaded.copies, ...(recipe && { recipe }) });
  }
}

async function feed(application: Application, open: OpenPlan, options: Options, stored?: TracedRun): Promise<Fed> {
  const gpu = application.gpu.configuration;
  const facts = { smCount: gpu['sm.count'], warpsPerSm: gpu['sm.maxWarps'] };
  const run = await PlanRun.load(open, facts, options, application.context, stored);
  const streams = new DefaultStream(application.device, UNNAMED_STREAM);
  for (const { address, bytes } of run.loaded.copies)
    application.device.copy(streams.name, { kind: 'hostToDevice', address, bytes, untimed: true });
  for (const [at, planned] of run.planned.entries()) {
    run.launches.launch(application, streams.before(planned.request.stream ?? streams.name), {
      start: () => run.start(planned, at),
      ended: (execution, { metrics }) => run.ended(execution, metrics.warpInstructions),
      split: () => run.independent.splitOf(at, planned),
      progress: run.progressOf(at),
      instructions: run.instructionsOf(at),
    });
  }
  application.synchronize();
  return run.finish();
}

export async function launchFileFeeder(path: string, options: Options): Promise<Feeder> {
  const open = await readPlan(path);
  const architecture = Number(/^\s*\.target\s+\w+_(\d+)/m.exec(open.plan.ptx.text)?.[1] ?? 0);
  return { fallback: { architecture }, feed: (application) => feed(application, open, options) };
}

export function planRecipeFeeder(stored: TracedRun, { plan }: PlanRecipe, kernels: string | undefined): Feeder {
  return {
    fallback: fallbackOf(stored),
    feed: (application) => feed(application, reopenPlan(plan), { kernels }, stored),
  };
}

/** Runs a launch file with no timing. A kernel that faults ends the run, which is then partial. */
export async function executeLaunchFile(path: string, options: Options, context: EngineContext): Promise<TracedRun> {
  const run = await PlanRun.load(await readPlan(path), {}, options, context);
  for (const [at, planned] of run.planned.entries()) {
    const execution = run.start(planned, at);
    if (!execution) continue;
    run.launches.execute(execution, run.progressOf(at));
    run.ended(execution);
  }
  return (await run.finish()).run;
}
