/** The launches of a run that come from the PTX executor, with what each executed. */
import { sum } from '../../../src-shared/collections';
import type { Diagnostic } from '../../../src-shared/diagnostic';
import type { Kernel } from '../../../src-shared/kernel';
import { totalMetrics } from '../../../src-shared/metric-totals';
import { summarise } from '../../analysis/profile/kernel-profile';
import type { Execution } from '../../ptx/executor';
import type { Marker } from '../../simulator/streams';
import type { ChunkStore } from '../../trace/chunks';
import { drain } from '../../trace/drain';
import type { KernelTrace, StaticInstruction } from '../../trace/model';
import type { Application, Launch, TimedLaunch } from './application';
import type { Fed, TracedRun } from './feeders/feeder';
import { HelpedSource } from './helpers/helped-source';
import type { Split } from './helpers/helpers';
import { type Recorded, Recording } from './recording';

/** A run packs at most about 32 MB of records, and no launch takes more than its share of what is left. */
const ROOM_WORDS = 8 << 20;
const LAUNCH_SHARE = 0.6;

interface Executed {
  kernel: Kernel;
  trace: KernelTrace;
  timed?: TimedLaunch;
}

export interface ExecutedLaunch extends Pick<Launch, 'progress' | 'instructions'> {
  /** Called when the launch is due. With no execution, nothing runs and the run does not list it. */
  start(): Execution | undefined;
  ended?(execution: Execution, kernel: Kernel): void;
  /** Gives nothing where other threads cannot skip its blocks. */
  split?: () => Split | undefined;
}

export class ExecutedLaunches {
  /** The launches' faults, and the first of their warnings. */
  readonly diagnostics: Diagnostic[] = [];
  /** In the order in which they were issued. */
  private readonly launches: (Executed | undefined)[] = [];
  private roomWords = ROOM_WORDS;
  /** For each kernel, by its table: the latest launch of it that recorded anything. */
  private readonly latest = new Map<StaticInstruction[], Recorded & Executed>();

  constructor(private readonly chunks: ChunkStore) {}

  get hasFaulted(): boolean {
    return this.diagnostics.some(({ severity }) => severity === 'error');
  }

  /** Whether the packed trace lacks anything, so that the run needs a recipe to be simulated again. */
  get isSampled(): boolean {
    return this.launches.some((launch) => launch?.trace.isSample);
  }

  /** Puts a launch on a stream of the application's device. */
  launch(application: Application, stream: string, launch: ExecutedLaunch): Marker {
    const position = this.launches.push(undefined) - 1;
    let running: { execution: Execution; recording: Recording } | undefined;
    return application.launch(stream, {
      ...launch,
      open: () => {
        const execution = launch.start();
        running = execution && { execution, recording: this.record(execution) };
        if (!running || !launch.split || !application.helpers) return running?.recording;
        return new HelpedSource(running.recording, running.execution, application.helpers, launch.split);
      },
      ended: (timed) => {
        if (!running) return;
        const { execution, recording } = running;
        running = undefined;
        const executed = (this.launches[position] = { ...this.finish(execution, recording), timed });
        launch.ended?.(execution, executed.kernel);
      },
    });
  }

  /** Runs a launch to its end with no timing, and records as much of it as there is room for. */
  execute(execution: Execution, progress: (fraction: number) => void): void {
    const recording = this.record(execution);
    drain(recording, () => recording.hasRoom, progress);
    this.launches.push(this.finish(execution, recording));
  }

  noteProblems({ warning, fault }: Execution): void {
    if (warning && this.diagnostics.length === 0) this.diagnostics.push(warning);
    if (fault) this.diagnostics.push(fault);
  }

  /** The run of the launches that have ended. */
  fed(
    identity: Pick<TracedRun, 'workload' | 'format' | 'provenance' | 'diagnostics'>,
    more: Pick<TracedRun['trace'], 'copies' | 'recipe'>,
  ): Fed {
    const launches = this.launches.filter((launch) => launch !== undefined);
    const kernels = launches.map(({ kernel }) => kernel);
    const diagnostics = [...this.diagnostics, ...identity.diagnostics];
    const run: TracedRun = {
      ...identity,
      name: identity.workload,
      kind: 'traced',
      status: diagnostics.some(({ severity }) => severity === 'error') ? 'partial' : 'complete',
      metrics: totalMetrics(kernels),
      kernels,
      layers: [],
      levels: [],
      diagnostics,
      trace: { kind: 'sass', kernels: launches.map(({ trace }) => trace), ...more },
    };
    return { run, timed: launches.map(({ timed }) => timed) };
  }

  private record(execution: Execution): Recording {
    return new Recording(execution, this.chunks, LAUNCH_SHARE * this.roomWords);
  }

  private finish(execution: Execution, recording: Recording): Executed {
    const recorded = recording.finish();
    const { header, displayName, source, instructions } = execution;
    const { executions, lanes } = execution.skipped();
    const skipped = sum(executions, (count) => count);
    const earlier = this.latest.get(instructions);
    this.roomWords -= recording.packedWords;
    this.noteProblems(execution);

    // A launch that was not recorded at all is shown by the records of the last that was.
    const recordedCount = sum(recorded.activeLanes, (count) => count);
    const shown = recordedCount > 0 || !earlier ? recorded : earlier;
    const trace = shown === recorded ? recorded.trace : { ...shown.trace, header, isSample: true };
    const isRepeat = shown === earlier && earlier.kernel.metrics.warpInstructions === skipped;
    if (isRepeat)
      return {
        kernel: { ...earlier.kernel, launch: { ...earlier.kernel.launch, grid: header.grid, stream: header.stream } },
        trace,
      };

    recorded.counts.forEach((count, index) => {
      if (executions[index] > 0)
        count.addUnseen(executions[index], lanes[index], count.lanes > 0 ? count : earlier?.counts[index]);
    });
    const factor =
      (recordedCount + skipped) /
      Math.max(
        1,
        sum(shown.activeLanes, (count) => count),
      );
    const profile = summarise(
      header,
      recorded.counts,
      shown.activeLanes.map((count) => Math.round(count * factor)),
    );
    const kernel = {
      name: header.name,
      displayName,
      ...profile,
      details: { ...profile.details, ...(source && { source }) },
    };
    if (recordedCount > 0) this.latest.set(instructions, { ...recorded, kernel });
    return { kernel, trace };
  }
}
