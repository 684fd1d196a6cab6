/** The simulated GPU as a host sees it: commands go onto streams, and one clock runs through them all. */
import type { Plugin } from '../../src-shared/plugin';
import type { DeviceCopy } from '../../src-shared/run';
import type { BlockSource } from '../trace/block-source';
import type { Gpu } from './config/parameters';
import { CopyEngines } from './copy-engines';
import { GpuModel } from './gpu-model';
import { type KernelTiming, timingOf } from './kernel-timing';
import type { LaunchRun } from './launch-run';
import type { SamplingBudget } from './sampling/budget';
import { LikeLaunches } from './sampling/like-launches';
import { Sampler } from './sampling/sampler';
import { type Command, type Marker, Streams } from './streams';
import { MAX_BUSY_CYCLES, TURN_CYCLES } from './time';

/** As on cards from Volta on. */
const MAX_RUNNING_LAUNCHES = 128;
const TURNS_BETWEEN_REPORTS = 4;

export interface DeviceOptions {
  /** Time every instruction, however long that takes. */
  exact?: boolean;
  plugins?: readonly Plugin[];
  budget?: SamplingBudget;
}

export interface LaunchCommand {
  /** Called when the launch is due. With no source, nothing runs. */
  open(): BlockSource | undefined;
  ended(timing: KernelTiming, startNs: number): void;
  /** Called often while it is the oldest that runs, with how far it is, from 0 to 1. It may throw to stop the device. */
  progress?(fraction: number): void;
  /** Its warp instructions, where they are known before it runs. This serves progress alone. */
  instructions?: number;
}

export interface CopyCommand extends Pick<DeviceCopy, 'kind' | 'bytes'> {
  /** Where it writes the device's memory, if it does. */
  address?: number;
  /** The host's memory is not pinned. */
  pageable?: boolean;
  /** It takes no time and is not listed, as for what buffers hold when a launch file begins. */
  untimed?: boolean;
  /** Moves the data, when the copy is due. */
  perform?(): void;
}

interface Running {
  work: LaunchCommand;
  command: Command;
  startNs: number;
  /** The progress last reported. */
  fraction: number;
  learn: (timing: KernelTiming) => void;
}

export class Device {
  /** The copies that have begun. */
  readonly copies: DeviceCopy[] = [];
  /** The host's own time. Only waiting for the device, and `passHostTime`, move it. */
  hostNs = 0;
  private readonly model: GpuModel;
  private readonly streams = new Streams();
  private readonly engines: CopyEngines;
  private readonly sampler: Sampler | undefined;
  private readonly likeLaunches = new LikeLaunches();
  private readonly running = new Map<LaunchRun, Running>();
  /** When the launch that began this busy period started. */
  private periodNs = 0;
  private turns = 0;
  private countedBefore: Record<string, number> = {};

  constructor(
    private readonly gpu: Gpu,
    options: DeviceOptions = {},
  ) {
    this.model = new GpuModel(gpu, options.plugins);
    this.engines = new CopyEngines(gpu);
    this.sampler = options.exact ? undefined : new Sampler(this.model, () => this.reportProgress(), options.budget);
  }

  launch(stream: string, work: LaunchCommand): Marker {
    return this.enqueue(stream, true, [], (command, startNs) => this.beginLaunch(work, command, startNs));
  }

  copy(stream: string, copy: CopyCommand): Marker {
    return this.enqueue(stream, false, [], (command, readyNs) => {
      const { kind, bytes, address } = copy;
      copy.perform?.();
      if (address !== undefined) this.model.chip.calls.noteHostCopy(address, bytes);
      if (copy.untimed) return this.streams.end(command, readyNs);
      const { startNs, durationNs } = this.engines.book(kind, bytes, readyNs, copy.pageable);
      this.copies.push({ kind, bytes, stream, startNs, durationNs });
      this.streams.end(command, startNs + durationNs);
    });
  }

  /** Marks the end of what a stream has so far. With `others`, the stream also waits for those. */
  mark(stream: string, others: Marker[] = []): Marker {
    return this.enqueue(stream, false, [...others], (command, startNs) => this.streams.end(command, startNs));
  }

  /** Runs until a marker is reached or, with none, until every command has ended. Nothing runs before it is awaited. */
  synchronize(marker?: Marker): void {
    const { streams } = this;
    try {
      while (marker ? marker.endNs === undefined : streams.unfinished > 0) this.step();
    } catch (error) {
      throw this.model.chip.explained(error);
    }
    this.hostNs = Math.max(this.hostNs, marker?.endNs ?? streams.lastEndNs);
  }

  passHostTime(ns: number): void {
    this.hostNs += ns;
  }

  private enqueue(
    stream: string,
    isLaunch: boolean,
    after: Marker[],
    begin: (command: Command, startNs: number) => void,
  ): Marker {
    const command: Command = {
      endNs: undefined,
      issuedNs: this.hostNs,
      after,
      isLaunch,
      begin: (ns) => begin(command, ns),
    };
    // A profiler that empties the caches runs launches one at a time.
    this.streams.push(this.gpu['launch.coldCaches'] ? '0' : stream, command);
    return command;
  }

  /** Begins the next command if it is due, and otherwise runs the SMs for a turn. */
  private step(): void {
    const { model, running } = this;
    // A busy period that has used half of its cycles is left to end.
    const next = this.streams.earliest(
      running.size === 0 || (running.size < MAX_RUNNING_LAUNCHES && model.now < MAX_BUSY_CYCLES / 2),
    );
    const dueCycle = next && running.size > 0 ? this.cycleAt(next.readyNs) : Infinity;
    if (next && (running.size === 0 || dueCycle < model.nextCycle + TURN_CYCLES)) return next.begin();
    model.runTurn();
    for (const launch of model.running.filter(({ hasEnded }) => hasEnded)) this.endLaunch(launch);
    if (running.size === 0) return;
    this.sampler?.afterTurn(dueCycle - model.now);
    if (this.turns++ % TURNS_BETWEEN_REPORTS === 0) this.reportProgress();
  }

  private beginLaunch(work: LaunchCommand, command: Command, startNs: number): void {
    const { model, running, sampler, likeLaunches } = this;
    const source = work.open();
    if (!source) return this.streams.end(command, startNs);
    const isAlone = running.size === 0 && !this.streams.hasRival;
    const plan = likeLaunches.plan(source.header, isAlone, sampler?.mayReuse ?? false);
    if (plan.reuse) {
      const timing = plan.reuse(source);
      work.progress?.(1);
      work.ended(timing, startNs);
      return this.streams.end(command, startNs + timing.metrics.durationNs);
    }
    if (running.size === 0) this.periodNs = startNs;
    const launch = model.admit(source, running.size === 0 ? 0 : Math.max(model.now, this.cycleAt(startNs)));
    sampler?.launchAdmitted(launch);
    model.start(launch);
    running.set(launch, { work, command, startNs, fraction: 0, learn: plan.learn });
  }

  private endLaunch(launch: LaunchRun): void {
    const { model } = this;
    const { work, command, startNs, learn } = this.running.get(launch) as Running;
    const skipped = this.sampler?.launchEnded(launch) ?? [];
    const timed = timingOf(launch, skipped, model.slowedAt, this.gpu);
    const timing = { ...timed, counters: this.countersSinceLastLaunch(timed.sampling?.detailedShare) };
    this.running.delete(launch);
    model.dismiss(launch);
    learn(timing);
    work.ended(timing, startNs);
    this.streams.end(command, startNs + timing.metrics.durationNs);
  }

  /** Plug-ins count only while instructions are timed, so their counts are scaled to the whole launch. */
  private countersSinceLastLaunch(detailedShare = 1): Record<string, number> {
    const [before, now] = [this.countedBefore, this.model.policies.counts()];
    this.countedBefore = now;
    const scaled = (count: number): number => (detailedShare < 1 ? Math.round(count / detailedShare) : count);
    return Object.fromEntries(Object.entries(now).map(([name, count]) => [name, scaled(count - (before[name] ?? 0))]));
  }

  /** The cycle at which the blocks of a launch that starts at `ns` can. The launch latency passes for both. */
  private cycleAt(ns: number): number {
    const { gpu, model } = this;
    const fast = ((ns - this.periodNs) * gpu['clocks.coreMhz']) / 1000;
    const cycles =
      fast <= model.slowedAt ? fast : model.slowedAt + (fast - model.slowedAt) * gpu['clocks.tensorFactor'];
    return Math.round(cycles - (this.sampler?.skippedCycles ?? 0));
  }

  private reportProgress(): void {
    const [[launch, running]] = this.running;
    const { work } = running;
    const { supply } = launch;
    const fraction = work.instructions
      ? (launch.issued + supply.passedOver) / work.instructions
      : (this.sampler?.guessProgress(launch) ?? (supply.taken - launch.residentBlocks) / supply.blockCount);
    work.progress?.((running.fraction = Math.min(1, Math.max(running.fraction, fraction))));
  }
}
