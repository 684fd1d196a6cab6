import { entryOf } from '../../src-shared/collections';
import type { Plugin } from '../../src-shared/plugin';
import type { BlockSource } from '../trace/block-source';
import type { Gpu } from './config/parameters';
import { Dispatcher } from './dispatcher';
import { LaunchRun } from './launch-run';
import { ChipLink } from './link/chip-link';
import { Policies } from './policies/policies';

const CODE_PLACES = 512;

/** The chip, which has the SMs and the memory system, with the launches that it is running and their dispatcher. */
export class GpuModel {
  readonly policies: Policies;
  readonly chip: ChipLink;
  /** The oldest first. */
  readonly running: LaunchRun[] = [];
  private readonly dispatcher: Dispatcher;
  private readonly codePlaces = new Map<string, number>();

  constructor(
    readonly gpu: Gpu,
    plugins: readonly Plugin[] = [],
  ) {
    this.policies = new Policies(gpu, plugins);
    this.dispatcher = new Dispatcher(gpu, this.policies.make('sm.dispatcher'));
    this.chip = new ChipLink(gpu, this.policies, this.dispatcher);
  }

  /** Every SM has been run up to this cycle. */
  get now(): number {
    return this.chip.calls.now();
  }

  /** Nothing issues before this cycle. */
  get nextCycle(): number {
    return this.chip.calls.nextCycle();
  }

  /** The cycle from which the SMs have run at their clock for tensor work. */
  get slowedAt(): number {
    return this.chip.calls.slowedAt();
  }

  /** On an idle GPU, this begins a busy period at cycle 0. */
  admit(source: BlockSource, cycle: number): LaunchRun {
    const { codePlaces } = this;
    const place = entryOf(codePlaces, source.header.name, () => codePlaces.size % CODE_PLACES);
    const launch = new LaunchRun(source, cycle, this.gpu, this.chip, place);
    this.running.push(launch);
    return launch;
  }

  /** Gives the SMs the first blocks of a launch that has been admitted. */
  start(launch: LaunchRun): void {
    this.dispatcher.admit(launch);
  }

  /** Runs each SM through the next turn in which any has work. */
  runTurn(): void {
    this.chip.calls.runTurn();
  }

  /** For a launch that has ended. The chip forgets it, so its counts must have been read. */
  dismiss(launch: LaunchRun): void {
    this.running.splice(this.running.indexOf(launch), 1);
    this.chip.calls.dismiss(launch.onChip.launch);
  }
}
