/** What the blocks of one launch share. */
import type { InstructionTally } from '../../trace/block-source';
import { COUNTER_BYTES } from '../compile/counters';
import type { MachineCode } from '../compile/machine-code';
import type { Slot } from '../compile/register-file';
import type { Device } from '../machine/device';
import { RUNNING } from '../machine/layout';
import type { Allocation } from '../machine/memory';
import type { SpecialRegister } from '../machine/special-registers';
import type { Fault, LaunchSettings, WarpLaunch } from '../machine/warp';
import type { Program } from '../program/model';
import type { ModuleImage } from '../program/module-image';
import { Recorder } from './recorder';
import type { StaticTable } from './static-table';

/** The size of the card's own buffer for `printf`. */
const MAX_OUTPUT_CHARACTERS = 1 << 20;
const GRID_BARRIER_BYTES = 64;
/** A parameter of a few bytes is read as a word, or as two. */
const PARAMETER_SLACK_BYTES = 8;

/** All that skipping some blocks has counted, in a form that another launch of the same code can add to its own. */
export interface SkipCounts {
  instructions: number;
  /** Those of compiled code. */
  counters: BigUint64Array;
  /** The recorder's, by the keys of `StaticTable`. */
  counted: [key: number, executions: number, lanes: number][];
}

export class Launch implements WarpLaunch {
  readonly device: Device;
  readonly recorder: Recorder;
  /** Those that a warp needs anew for each block. */
  readonly blockSpecials: { special: SpecialRegister; slot: Slot }[];
  /** The first fault of a kind that a card would run through. */
  warning: Fault | undefined = undefined;
  output = '';
  executedSinceBlockEnded = 0;
  /** Since a turn last did more than wait. */
  executedInVain = 0;
  private readonly reserved: [start: number, sizeBytes: number][] = [];
  private readonly parameters: number;
  /** What is recorded is counted too, which spares the code a test, but into counters that nobody adds up. */
  private readonly skippedCounters: number;
  private readonly recordedCounters: number;
  private parameterCopy: Allocation | undefined;
  private gridBarrier: Allocation | undefined;
  /** The counters, once their memory has been given back. */
  private lastCounters: BigUint64Array | undefined;

  constructor(
    readonly image: ModuleImage,
    readonly program: Program,
    readonly code: MachineCode,
    private readonly table: StaticTable,
    readonly settings: LaunchSettings,
  ) {
    this.device = image.device;
    this.parameters = this.reserve(settings.parameters.length + PARAMETER_SLACK_BYTES);
    this.device.memory.machine.u8.set(settings.parameters, this.parameters);
    this.skippedCounters = this.reserve(code.counters.sizeBytes);
    this.recordedCounters = this.reserve(code.counters.sizeBytes);
    this.recorder = new Recorder(table, code.counters, this.device.memory, this.recordedCounters);
    this.blockSpecials = [...code.file.specials].flatMap(([special, slot]) =>
      special.variesBy === 'block' ? [{ special, slot }] : [],
    );
  }

  /** Tells compiled code that it runs for this launch, and whether it is recorded. */
  enter(): void {
    const words = this.device.memory.machine.s32;
    const { isRecording } = this.recorder;
    words[RUNNING.isRecording >> 2] = isRecording ? 1 : 0;
    words[RUNNING.parameters >> 2] = this.parameters;
    words[RUNNING.counters >> 2] = isRecording ? this.recordedCounters : this.skippedCounters;
  }

  /** Zeros in the machine's memory that last until the launch is closed. */
  reserve(sizeBytes: number): number {
    const start = this.device.memory.reserve(sizeBytes);
    this.reserved.push([start, sizeBytes]);
    return start;
  }

  parameterIndex(): number {
    const { memory } = this.device;
    const { parameters } = this.settings;
    if (!this.parameterCopy) {
      this.parameterCopy = memory.require("the kernel's parameters", parameters.length, { isApart: true });
      memory.bytes(this.parameterCopy).set(parameters);
    }
    return this.parameterCopy.start;
  }

  gridBarrierIndex(): number {
    return (this.gridBarrier ??= this.device.memory.require("the grid's barrier", GRID_BARRIER_BYTES, {
      isApart: true,
    })).start;
  }

  print(text: string): void {
    if (this.output.length < MAX_OUTPUT_CHARACTERS) this.output += text;
  }

  warn(fault: Fault): void {
    this.warning ??= fault;
  }

  skipped(): InstructionTally {
    const [executions, lanes] = [0, 1].map(() => new Float64Array(this.table.instructions.length));
    const { counters } = this;
    this.code.counters.addTo(executions, lanes, (offset) => Number(counters[offset / COUNTER_BYTES]));
    this.recorder.addCounted(executions, lanes);
    return { executions, lanes };
  }

  /** Gives what has been skipped, and counts from 0 again. */
  takeSkipCounts(): SkipCounts {
    const { recorder, table, counters } = this;
    const counts: SkipCounts = {
      instructions: recorder.skippedInstructions,
      counters: counters.slice(),
      counted: [...recorder.counted].map(([index, { executions, lanes }]) => [table.keyOf(index), executions, lanes]),
    };
    recorder.skippedInstructions = 0;
    recorder.counted.clear();
    counters.fill(0n);
    return counts;
  }

  /** A barrier of a kind that is new here must be met here, so that the table grows as it would in one thread. */
  canAdd({ counted }: SkipCounts): boolean {
    return counted.every(([key]) => this.table.indexOf(key) !== undefined);
  }

  add(counts: SkipCounts): void {
    const { recorder, table, counters } = this;
    counts.counters.forEach((count, at) => (counters[at] += count));
    for (const [key, ...totals] of counts.counted) recorder.countMany(table.indexOf(key) as number, ...totals);
    recorder.skippedInstructions += counts.instructions;
  }

  close(): void {
    if (this.lastCounters) return;
    const { memory } = this.device;
    this.lastCounters = this.counters.slice();
    for (const [start, sizeBytes] of this.reserved.splice(0).reverse()) memory.release(start, sizeBytes);
    for (const allocation of [this.parameterCopy, this.gridBarrier]) if (allocation) memory.free(allocation);
  }

  private get counters(): BigUint64Array {
    const [first, count] = [this.skippedCounters / COUNTER_BYTES, this.code.counters.sizeBytes / COUNTER_BYTES];
    return this.lastCounters ?? this.device.memory.machine.u64.subarray(first, first + count);
  }
}
