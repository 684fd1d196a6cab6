import type { BlockSource } from '../trace/block-source';
import { type KernelHeader, volume } from '../trace/model';
import type { Gpu } from './config/parameters';
import type { Operation } from './decode/operation';
import { Program } from './decode/program';
import { ChipLaunch } from './link/chip-launch';
import type { ChipLink } from './link/chip-link';
import { type Residency, residencyOf } from './occupancy';
import { Spans } from './statistics/timeline';
import { BlockSupply } from './supply/block-supply';
import type { ResidentBlock, Tenancy } from './tenancy';

/** A line costs the host as much as an instruction in L1, and this many more if it goes on to L2. */
const WORK_PER_L2_REQUEST = 2;
/** Idle cycles cost nothing, but they count a little, so that sampling keeps a slow launch within the limit of cycles. */
const WORK_PER_CYCLE = 1 / 16;

/** One launch while the GPU runs it. Cycles are those of the busy period. */
export class LaunchRun {
  readonly header: KernelHeader;
  readonly program: Program;
  readonly residency: Residency;
  readonly onChip: ChipLaunch;
  readonly spans: Spans;
  readonly supply: BlockSupply;
  /** By SM. */
  readonly tenancies = new Map<number, Tenancy>();
  /** Barriers that could never complete, and were opened. */
  readonly stuckBarriers = new Set<Operation>();
  residentBlocks = 0;
  /** So far, and their sum over the blocks that were resident. `countResidents` keeps both. */
  timedCycles = 0;
  blockCycles = 0;
  /** Of the blocks that have ended. */
  endedBlocks = 0;
  warpCycles = 0;
  private lastBlockEndedAt: number;

  constructor(
    source: BlockSource,
    readonly startCycle: number,
    gpu: Gpu,
    chip: ChipLink,
    codePlace: number,
  ) {
    const { header } = source;
    this.header = header;
    this.program = new Program(source, gpu);
    this.residency = residencyOf(header, gpu);
    const launch = chip.calls.admit(startCycle, codePlace, this.residency.l1Bytes, header.sharedBase, header.localBase);
    this.onChip = new ChipLaunch(chip, launch, this.program, startCycle);
    this.spans = new Spans(gpu['sm.count'], startCycle);
    const { blocksPerSm, warpsPerSm } = this.residency.occupancy;
    const resident = Math.min(volume(header.grid), gpu['sm.count'] * blocksPerSm);
    this.supply = new BlockSupply(source, this.onChip, (resident * warpsPerSm) / blocksPerSm);
    this.lastBlockEndedAt = startCycle;
  }

  get hasEnded(): boolean {
    return this.residentBlocks === 0 && this.supply.isEmpty;
  }

  get endCycle(): number {
    return Math.max(this.lastBlockEndedAt, this.onChip.calls.lastWriteAt(this.onChip.launch));
  }

  /** Warp instructions that have been timed. */
  get issued(): number {
    return this.onChip.calls.issued(this.onChip.launch);
  }

  /** What timing it has cost so far, in instructions. Unlike the host's time, this is the same in every run. */
  get work(): number {
    const { calls, launch } = this.onChip;
    const memoryWork = calls.lines(launch) + WORK_PER_L2_REQUEST * calls.l2Requests(launch);
    return this.issued + memoryWork + WORK_PER_CYCLE * this.timedCycles;
  }

  /** Takes those that are resident now to have been so since the last call. */
  countResidents(now: number): void {
    const cycles = Math.max(0, now - this.startCycle - this.timedCycles);
    this.timedCycles += cycles;
    this.blockCycles += cycles * this.residentBlocks;
  }

  blockEnded({ tenancy, feed }: ResidentBlock, startCycle: number, endCycle: number, warpCycles: number): void {
    this.endedBlocks++;
    this.lastBlockEndedAt = Math.max(this.lastBlockEndedAt, endCycle);
    this.warpCycles += warpCycles;
    this.spans.add(feed.number, tenancy.sm, startCycle, endCycle);
    this.supply.lengths.note(feed.instructions);
  }
}
