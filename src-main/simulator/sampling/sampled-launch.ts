import type { Gpu } from '../config/parameters';
import type { LaunchRun } from '../launch-run';
import { TICKS_PER_CYCLE } from '../time';
import { type Code, type Estimate, estimate, type SkippedStretch } from './estimate';
import { Warmer } from './warmer';
import { type Window, windowBetween, windowSinceStart } from './window';

/** The windows of one launch, and the stretches that were skipped between them. */
export class SampledLaunch {
  readonly stretches: SkippedStretch[] = [];
  private windowStart: Window | undefined = undefined;
  private untimedBefore = new Float64Array(0);
  private ownWarmer: Warmer | undefined = undefined;

  constructor(
    readonly launch: LaunchRun,
    private readonly gpu: Gpu,
  ) {}

  private get code(): Code {
    const { gpu } = this;
    const { operations } = this.launch.program;
    return { operations, subCores: gpu['sm.subCores'], l2TicksPerCycle: TICKS_PER_CYCLE * gpu['l2.slices'] };
  }

  get warmer(): Warmer {
    return (this.ownWarmer ??= new Warmer(this.launch, this.gpu));
  }

  /** Warp instructions in the window so far. */
  get windowInstructions(): number {
    return this.launch.issued - (this.windowStart?.instructions ?? 0);
  }

  /** The warp instructions for each block that ends, as a window shows them. Without end if it shows none. */
  blockLength({ instructions, endedBlocks }: Window): number {
    const { lengths } = this.launch.supply;
    return lengths.areEqual ? lengths.mean : instructions / endedBlocks;
  }

  /** What it takes to time as many blocks as are resident. */
  waveWork(window: Window): number {
    return (this.blockLength(window) * this.launch.residentBlocks * window.work) / window.instructions;
  }

  beginWindow(): void {
    this.windowStart = windowSinceStart(this.launch);
  }

  endWindow(): Window {
    const window = this.windowStart
      ? windowBetween(this.windowStart, windowSinceStart(this.launch))
      : windowSinceStart(this.launch);
    const { tenancies, supply } = this.launch;
    for (const { blocks } of tenancies.values())
      for (const { feed } of blocks) supply.lengths.noteRunning(feed.instructions);
    const last = this.stretches.at(-1);
    if (last && window.instructions > 0) last.after ??= window;
    return window;
  }

  /** Notes all that was run untimed since the last call, and returns a first estimate of its cycles. */
  noteStretch(atCycle: number, before: Window, residentBlocks: number): number {
    const { launch, untimedBefore, stretches } = this;
    const whole = windowSinceStart(launch);
    const untimed = launch.supply.source
      .skipped()
      .executions.map((count, index) => count + launch.program.operations[index].warmed);
    const executions = untimed.map((count, index) => count - (untimedBefore[index] ?? 0));
    this.untimedBefore = untimed;
    if (executions.every((count) => count === 0)) return 0;
    const smCount = [...launch.tenancies.values()].filter(({ blocks }) => blocks.length > 0).length;
    const stretch = { atCycle, executions, residentBlocks, smCount, before, followsOpening: stretches.length === 0 };
    stretches.push(stretch);
    return estimate(stretch, whole, this.code).cycles;
  }

  /** By all that has been timed up to now. */
  estimates(): Estimate[] {
    const whole = this.stretches.length > 0 ? windowSinceStart(this.launch) : undefined;
    return whole ? this.stretches.map((stretch) => estimate(stretch, whole, this.code)) : [];
  }
}
