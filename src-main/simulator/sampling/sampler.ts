/**
 * Decides what is timed. A launch that would take long is timed at its start, in a few windows, and at its end, and the
 * work between is only executed. Decisions go by counts of work and never by the host's clock, so results repeat.
 */
import { sum } from '../../../src-shared/collections';
import type { GpuModel } from '../gpu-model';
import type { LaunchRun } from '../launch-run';
import { QUEUED_INSTRUCTIONS } from '../supply/block-supply';
import { DEFAULT_BUDGET, type SamplingBudget, scaledBudget } from './budget';
import { type Estimate, withWriteBacks } from './estimate';
import { FastForward } from './fast-forward';
import type { Measured } from './place';
import { SampledLaunch } from './sampled-launch';
import { leapWaves, skipBlocks } from './skip-blocks';
import type { Window } from './window';

/** What is left of each amount once the run's budget is spent. */
const THRIFT = 0.35;
/** Starting a launch costs the host something however little it runs. */
const WORK_PER_LAUNCH = 1000;
/** Where a launch's length is unknown, each stretch is this many times all before it. */
const GROWTH = 5;
/** Windows that differ by more than this share of the stretch between them ask for another, up to `MOST_WINDOWS`. */
const AGREEMENT = 0.06;
/** Of an L2 in partitions, where half of what is read is kept twice. */
const UNCOPIED_SHARE = 0.75;
const MOST_WINDOWS = 12;

export class Sampler {
  /** A first estimate of the cycles that this busy period has skipped. */
  skippedCycles = 0;
  private readonly launches = new Map<LaunchRun, SampledLaunch>();
  private phase: 'settling' | 'measuring' = 'settling';
  private phaseEndsAtWork = 0;
  private windowsLeft = 0;
  private mostResidentBlocks = 0;
  private endedWork = 0;
  private budget: SamplingBudget;

  constructor(
    private readonly model: GpuModel,
    private readonly report: () => void,
    private readonly fullBudget = DEFAULT_BUDGET,
  ) {
    this.budget = fullBudget;
  }

  get mayReuse(): boolean {
    return this.endedWork >= this.fullBudget.exact;
  }

  launchAdmitted(launch: LaunchRun): void {
    if (this.launches.size === 0) this.skippedCycles = 0;
    launch.supply.limitQueues((QUEUED_INSTRUCTIONS * this.fullBudget.window) / DEFAULT_BUDGET.window);
    this.launches.set(launch, new SampledLaunch(launch, this.model.gpu));
    this.startOver();
  }

  /** Returns what was skipped of it. */
  launchEnded(launch: LaunchRun): Estimate[] {
    const estimates = this.launches.get(launch)?.estimates() ?? [];
    const { gpu } = this.model;
    // What an earlier launch left dirty makes up for what this one leaves. Copies of lines take room too.
    const startsClean = gpu['launch.coldCaches'] || this.endedWork === 0;
    const heldBytes = startsClean ? gpu['l2.sizeBytes'] * (gpu['l2.partitions'] > 1 ? UNCOPIED_SHARE : 1) : 0;
    this.launches.delete(launch);
    this.endedWork += launch.work + WORK_PER_LAUNCH;
    if (this.endedWork >= this.fullBudget.run) this.budget = scaledBudget(this.fullBudget, THRIFT);
    this.startOver();
    return estimates.length > 0 ? withWriteBacks(estimates, launch.onChip.readCounts(), heldBytes) : [];
  }

  /** No more than `mostCycles` may be skipped, as another command is then due. */
  afterTurn(mostCycles: number): void {
    const { now } = this.model;
    for (const launch of this.launches.keys()) launch.countResidents(now);
    if (this.work < this.phaseEndsAtWork) return;
    if (this.phase === 'settling') {
      for (const sampled of this.launches.values()) sampled.beginWindow();
      this.enter('measuring', this.budget.window);
    } else if (!this.isWithinWave) this.endWindow(mostCycles);
  }

  /** From 0 to 1, for a launch whose instructions are not known beforehand. */
  guessProgress(launch: LaunchRun): number {
    const { lengths, blockCount, passedOver, taken } = launch.supply;
    // The blocks that end first can be far shorter than the others.
    if (lengths.mean > 0) return Math.min((launch.issued + passedOver) / lengths.mean, taken) / blockCount;
    // Windows are most of the cost, and there are few however long the blocks turn out. Many waves to come add skipping.
    return (0.2 + (0.6 * taken) / blockCount) * (1 - Math.exp(-launch.work / this.budget.launch));
  }

  private get work(): number {
    return sum(this.launches.keys(), ({ work }) => work);
  }

  private get sole(): SampledLaunch | undefined {
    return this.launches.size === 1 ? this.launches.values().next().value : undefined;
  }

  /** Equally long blocks move through their phases together, so only whole waves of them are typical. */
  private get isWithinWave(): boolean {
    const { sole } = this;
    if (!sole?.launch.supply.lengths.areEqual || sole.launch.supply.isEmpty) return false;
    const { launch, windowInstructions } = sole;
    const waveInstructions = launch.supply.lengths.mean * launch.residentBlocks;
    return (
      windowInstructions < waveInstructions && (waveInstructions * launch.work) / launch.issued <= this.budget.wave
    );
  }

  /** Another mix of launches is another machine. */
  private startOver(): void {
    this.windowsLeft = this.mostResidentBlocks = 0;
    this.enter('settling', this.budget.opening);
  }

  /** As a launch drains, a window of the same cycles takes less work. What that saves is timed before the next. */
  private enter(phase: Sampler['phase'], work: number): void {
    const resident = sum(this.launches.keys(), ({ residentBlocks }) => residentBlocks);
    this.mostResidentBlocks = Math.max(this.mostResidentBlocks, resident);
    const saved = this.budget.window * (1 - (resident / this.mostResidentBlocks || 1));
    this.phase = phase;
    this.phaseEndsAtWork = this.work + work + (phase === 'settling' ? saved : -saved);
  }

  private endWindow(mostCycles: number): void {
    const windows = [...this.launches.values()].map((sampled) => ({ sampled, window: sampled.endWindow() }));
    if (!this.isWorthSkipping()) return this.enter('settling', 0);
    const telling = windows.filter(({ window }) => window.instructions > 0);
    if (telling.length > 0) this.planWindows(this.windowWork(telling[0].sampled, telling[0].window));
    const measured = telling.map(({ sampled, window }) => this.prepare(sampled, window));
    const hasSkipped = measured.length > 0 && this.skip(measured, mostCycles);
    this.enter('settling', hasSkipped ? this.budget.settling : 0);
  }

  private isWorthSkipping(): boolean {
    const expectedWork = ({ launch, stretches }: SampledLaunch): number => {
      const { work, endedBlocks, residentBlocks, supply } = launch;
      if (stretches.length > 0) return Infinity;
      // A launch whose first blocks are still running is taken to be half done.
      return (work * supply.blockCount) / (endedBlocks + residentBlocks / 2);
    };
    return sum(this.launches.values(), expectedWork) >= this.budget.exact;
  }

  private hasShortWaves(sampled: SampledLaunch, window: Window): boolean {
    return sampled.waveWork(window) <= this.budget.wave;
  }

  /** With its settling. */
  private windowWork(sampled: SampledLaunch, window: Window): number {
    const lastsAWave = sampled.launch.supply.lengths.areEqual && this.hasShortWaves(sampled, window);
    return this.budget.settling + Math.max(this.budget.window, lastsAWave ? sampled.waveWork(window) : 0);
  }

  private planWindows(windowWork: number): void {
    const { budget, sole } = this;
    if (!sole?.stretches.length) this.windowsLeft = Math.max(2, Math.round(budget.launch / windowWork));
    else {
      const last = sole.estimates().at(-1) as Estimate;
      const disagree =
        last.doubtCycles > AGREEMENT * last.cycles && sole.stretches.length + this.windowsLeft <= MOST_WINDOWS;
      this.windowsLeft = Math.max(1, this.windowsLeft - (disagree ? 0 : 1));
    }
  }

  /** Spreads the windows that are left evenly over the blocks, so that the last ends as the last wave starts. */
  private prepare(sampled: SampledLaunch, window: Window): Measured {
    const { budget, windowsLeft } = this;
    const { supply, residentBlocks } = sampled.launch;
    const workPerInstruction = window.work / window.instructions;
    const windowBlocks = (residentBlocks * this.windowWork(sampled, window)) / sampled.waveWork(window);
    const stride = Math.floor((supply.blockCount - supply.taken) / windowsLeft - windowBlocks);
    supply.limitQueues(budget.settling / workPerInstruction);
    const tailInstructions = budget.window / workPerInstruction / Math.max(residentBlocks, this.mostResidentBlocks);
    // Long blocks leave more to skip after the last has started.
    const runsOn = supply.taken >= supply.blockCount || (windowsLeft === 1 && !this.hasShortWaves(sampled, window));
    return { sampled, window, tailInstructions, untilBlock: runsOn ? Infinity : supply.taken + stride };
  }

  private skip(measured: Measured[], mostCycles: number): boolean {
    const { now } = this.model;
    const [first] = measured;
    const { launch } = first.sampled;
    const hasBlocksToSpare =
      this.sole !== undefined && mostCycles === Infinity && launch.supply.taken < launch.supply.blockCount;
    if (!hasBlocksToSpare || !this.hasShortWaves(first.sampled, first.window)) {
      const allowed = Math.min(mostCycles, GROWTH * (now + this.skippedCycles));
      const leapt = hasBlocksToSpare ? leapWaves(first, allowed, this.report) : 0;
      const forward = new FastForward(measured);
      const hasSkipped = forward.run(allowed - leapt, this.report) || leapt > 0;
      const cycles = measured.map((each) => each.sampled.noteStretch(now, each.window, forward.residentBlocks(each)));
      this.skippedCycles += Math.max(...cycles);
      if (hasSkipped || !hasBlocksToSpare) return hasSkipped;
    }
    // Whole waves are skipped, so that the last stays as full as it is.
    const { residentBlocks, supply } = launch;
    const count =
      residentBlocks * Math.floor((Math.min(first.untilBlock, supply.blockCount) - supply.taken) / residentBlocks);
    if (count <= 0) return false;
    skipBlocks(first.sampled, first.window, count, this.report);
    this.skippedCycles += first.sampled.noteStretch(now, first.window, residentBlocks);
    return true;
  }
}
