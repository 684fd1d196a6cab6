import { InputError } from '../../src-shared/diagnostic';
import type { KernelReader } from '../trace/kernel-reader';
import { volume } from '../trace/model';
import type { Gpu } from './config/parameters';
import type { Block } from './core/block';
import { AddressUnits } from './core/load-store-unit';
import type { RunningKernel, Sm } from './core/sm';
import type { Operation } from './decode/operation';
import { Program } from './decode/program';
import { Calendar, ticksOf } from './memory/calendar';
import type { MemoryTimes } from './memory/memory-times';
import { type Residency, residencyOf } from './occupancy';
import { Activity, LEAST_BIN_CYCLES } from './statistics/activity';
import { SELECTED } from './statistics/stall-table';
import { MAX_KERNEL_CYCLES, NEVER, QUANTUM_CYCLES, tooLong } from './time';

const QUANTA_BETWEEN_REPORTS = 4;

/** One launch: hands its blocks to the SMs, and runs the SMs in turn until all have ended. */
export class KernelRun implements RunningKernel {
  readonly program: Program;
  readonly addressUnits: AddressUnits;
  readonly residency: Residency;
  readonly l1Bytes: number;
  readonly activity: Activity;
  /** Barriers that could never complete, and were opened. */
  readonly stuckBarriers = new Set<Operation>();
  /** The SMs that were given a block. */
  readonly sms: Sm[] = [];
  endCycle = 0;
  warpCycles = 0;
  /** The cycle from which the SMs ran at their clock for tensor work. */
  slowedAt = NEVER;
  private launched = 0;
  private readonly dispatcher = new Calendar(1);

  constructor(
    readonly reader: KernelReader,
    private readonly gpu: Gpu,
    private readonly times: MemoryTimes,
  ) {
    const { trace } = reader;
    this.program = new Program(trace, gpu);
    this.addressUnits = new AddressUnits(trace.header);
    this.residency = residencyOf(trace.header, gpu);
    this.l1Bytes = this.residency.l1Bytes;
    this.activity = new Activity(gpu['sm.count']);
  }

  /** `smOf` prepares an SM for this kernel. `report` is given the warp instructions issued so far. */
  run(smOf: (id: number) => Sm, report: (issued: number) => void): void {
    const { sms } = this;
    let issued = 0;
    this.launchFirstWave(smOf);
    for (let quantum = 0, now = 0; now < NEVER; quantum++) {
      if (now > MAX_KERNEL_CYCLES) throw tooLong();
      const end = now - (now % QUANTUM_CYCLES) + QUANTUM_CYCLES;
      now = NEVER;
      // An SM that runs earlier books the memory system first, so the order alternates.
      for (let i = 0; i < sms.length; i++) {
        const sm = sms[quantum % 2 === 0 ? i : sms.length - 1 - i];
        while (sm.nextCycle < end) issued += this.runBin(sm, end);
        now = Math.min(now, sm.nextCycle);
      }
      if (this.slowedAt === NEVER) this.followClock(end);
      if (quantum % QUANTA_BETWEEN_REPORTS === 0) report(issued);
    }
  }

  blockEnded(sm: Sm, block: Block): void {
    this.endCycle = Math.max(this.endCycle, block.endCycle);
    this.warpCycles += block.warpCycles;
    this.activity.addBlock(block.number, sm.id, block.startCycle, block.endCycle, block.warpCycles);
    this.launchNext(() => sm, block.endCycle + this.gpu['launch.blockLatency']);
  }

  barrierStuck(operation: Operation): void {
    this.stuckBarriers.add(operation);
  }

  tooManyWarps(): Error {
    const { name } = this.reader.trace.header;
    return new InputError(`a block of ${name} has more warps than its header says, or than sm.maxWarps allows`);
  }

  private followClock(now: number): void {
    if (!this.program.slowingProducts.some(({ stalls }) => stalls[SELECTED] > 0)) return;
    this.slowedAt = now;
    this.times.setClock(this.gpu['clocks.tensorFactor']);
  }

  /** Runs an SM to the end of the timeline's bin that it is in, and returns the instructions issued. */
  private runBin(sm: Sm, end: number): number {
    const { nextCycle, issued } = sm;
    sm.runUntil(Math.min(end, nextCycle - (nextCycle % LEAST_BIN_CYCLES) + LEAST_BIN_CYCLES));
    const count = sm.issued - issued;
    this.activity.addInstructions(nextCycle, count);
    return count;
  }

  /** Breadth first, cluster by cluster. A grid too small to fill the GPU is spread over all clusters. */
  private launchFirstWave(smOf: (id: number) => Sm): void {
    const count = this.gpu['sm.count'];
    const used = Math.min(count, volume(this.reader.trace.header.grid));
    for (let block = 0; block < used * this.residency.occupancy.blocksPerSm; block++) {
      const position = block % used;
      if (!this.launchNext(() => (this.sms[position] ??= smOf(Math.floor((position * count) / used))), 0)) return;
    }
  }

  private launchNext(target: () => Sm, earliest: number): boolean {
    const entry = this.reader.nextBlock();
    if (!entry) return false;
    this.program.update();
    const start = this.dispatcher.book(0, earliest, ticksOf(this.gpu['launch.blockInterval']));
    target().launch(entry, this.launched++, start);
    return true;
  }
}
