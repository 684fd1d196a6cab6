import { InputError } from '../../../src-shared/diagnostic';
import type { Block } from '../chip/core/block';
import type { Launch } from '../chip/launch';
import { MAX_BINS, SERIES_COUNT } from '../codes';
import type { Program } from '../decode/program';
import type { Activity } from '../statistics/timeline';
import type { TrafficCounts } from '../statistics/traffic';
import type { ChipCalls, ChipLink, Handle } from './chip-link';

function checked(records: number): number {
  if (records < 0) throw new InputError('the packed trace is damaged: a record names what its kernel does not have');
  return records;
}

/** A launch as the chip has it. Records go in, after the instructions and patterns that they name, and counts come out. */
export class ChipLaunch {
  readonly calls: ChipCalls;
  private sentOperations = 0;
  private sentPatterns = 0;

  constructor(
    private readonly chip: ChipLink,
    readonly launch: Handle<Launch>,
    private readonly program: Program,
    private readonly startCycle: number,
  ) {
    this.calls = chip.calls;
  }

  /** Queues records for one of a block's warps, and returns how many they are. */
  queue(block: Handle<Block>, warp: number, words: Int32Array, from: number, to: number): number {
    this.followTables();
    return checked(this.calls.queue(block, warp, this.chip.memory.send(words, from, to)));
  }

  /** As `queue`, for records that only pass through L2. `block` is its number. */
  warm(block: number, warp: number, sm: number, words: Int32Array, from: number, to: number): number {
    this.followTables();
    return checked(this.calls.warm(this.launch, block, warp, sm, this.chip.memory.send(words, from, to)));
  }

  /** Brings the counts of the program's operations up to date, and returns the traffic so far. */
  readCounts(): TrafficCounts {
    this.followTables();
    return this.chip.readCounts(this.launch, this.program.operations);
  }

  activityUntil(endCycle: number): Activity {
    const { calls, launch, startCycle } = this;
    const binCycles = calls.binCycles(launch, endCycle - 1);
    return {
      startCycle,
      endCycle,
      binCycles,
      bins: this.chip.memory.view(calls.bins(launch), SERIES_COUNT * MAX_BINS),
    };
  }

  private followTables(): void {
    const { chip, launch, program } = this;
    const { operations, patterns } = program;
    program.update();
    while (this.sentOperations < operations.length)
      chip.addOperation(launch, operations[this.sentOperations++], program.slotCount);
    while (this.sentPatterns < patterns.length) {
      const deltas = Int32Array.from(patterns[this.sentPatterns++]);
      this.calls.addPattern(launch, chip.memory.send(deltas, 0, deltas.length));
    }
  }
}
