/** One launch, as a source of blocks. */
import { sum } from '../../src-shared/collections';
import type { Diagnostic } from '../../src-shared/diagnostic';
import type { InstructionTally, RecordSink, SourceBlock, SplittableSource } from '../trace/block-source';
import { type KernelHeader, type StaticInstruction, volume } from '../trace/model';
import { RecordCursor } from '../trace/record-cursor';
import type { MachineCode } from './compile/machine-code';
import { genericAddress, LOCAL_WINDOW, SHARED_START, SHARED_WINDOW } from './machine/addresses';
import { KernelFault } from './machine/fault';
import type { Fault, LaunchSettings } from './machine/warp';
import { diagnoseFault } from './module/diagnosis';
import type { KernelCode } from './module/kernel-code';
import type { LoadedKernel } from './module/loaded-module';
import type { SourceText } from './module/source-lines';
import type { Block } from './run/block';
import { Grid } from './run/grid';
import { Launch, type SkipCounts } from './run/launch';

export interface ExecutedBlock extends SourceBlock {
  /** Linear, with x fastest. Blocks come cluster by cluster. */
  readonly id: number;
}

/** The state of a block serves a later one once it has ended, so its user gets this and not the block itself. */
class BlockHandle implements ExecutedBlock {
  readonly id: number;

  constructor(
    private readonly execution: Execution,
    private readonly block: Block,
  ) {
    this.id = block.id;
  }

  get ended(): boolean {
    return this.liveWarps === 0;
  }

  get liveWarps(): number {
    return this.block.id === this.id && !this.execution.hasEnded ? this.block.liveWarps : 0;
  }

  record(instructions: number, warp?: number): void {
    if (this.ended) return;
    const wanted = warp !== undefined && (this.liveWarps >>> warp) & 1 ? warp : undefined;
    this.execution.run((grid) => grid.advance(this.block, instructions, wanted));
  }

  skip(instructions: number): number {
    if (this.ended) return 0;
    const { outlet } = this.block;
    let hasAdvanced = true;
    outlet.isRecording = false;
    const skipped = this.execution.run((grid) => (hasAdvanced = grid.tryAdvance(this.block, instructions)));
    outlet.isRecording = true;
    return hasAdvanced ? skipped : 0;
  }
}

/** A fault never throws: it ends every block, and is then in `fault`. Only a launch that has independent inputs can be split. */
export class Execution implements SplittableSource<SkipCounts> {
  readonly header: KernelHeader;
  /** All launches of one kernel share these two. */
  readonly instructions: StaticInstruction[];
  readonly patterns: number[][];
  readonly blocksAtOnce: number;
  readonly displayName: string;
  /** The text that the instructions' lines count in. */
  readonly source: SourceText | undefined;
  fault: Diagnostic | undefined;
  /** Every block has ended, or a fault or `close` has ended them. */
  hasEnded = false;
  /** What it would execute, where that is known and it need not: see `repeat`. */
  private repeated: InstructionTally | undefined;
  private readonly launch: Launch;
  private readonly grid: Grid;

  constructor(
    private readonly kernel: LoadedKernel,
    { program, table, registers }: KernelCode,
    code: MachineCode,
    settings: LaunchSettings,
    stream: string,
  ) {
    const { image } = kernel.module;
    this.header = {
      name: kernel.signature.name,
      grid: settings.grid,
      block: settings.block,
      sharedBytes: program.staticSharedEnd - SHARED_START + settings.dynamicSharedBytes,
      registers,
      architecture: image.module.architecture,
      stream,
      sharedBase: genericAddress(SHARED_WINDOW),
      localBase: genericAddress(LOCAL_WINDOW),
      operandsComplete: true,
    };
    this.instructions = table.instructions;
    this.patterns = table.patterns.patterns;
    this.blocksAtOnce = volume(settings.cluster);
    this.displayName = kernel.signature.displayName;
    this.source = kernel.source.text;
    this.launch = new Launch(image, program, code, table, settings);
    this.grid = new Grid(this.launch, { take: (_, words, from, to) => this.countAsSkipped(words, from, to) });
  }

  /** The first fault of a kind that a card would run through. */
  get warning(): Diagnostic | undefined {
    return this.launch.warning && this.diagnose(this.launch.warning, 'warning');
  }

  /** What `printf` has written so far. */
  get output(): string {
    return this.launch.output;
  }

  /** Vouches that it would execute just this, and change no memory. If it is then skipped whole, nothing runs. */
  repeat(tally: InstructionTally): void {
    this.repeated = tally;
  }

  nextBlock(sink: RecordSink): ExecutedBlock | undefined {
    if (!this.hasEnded) this.repeated = undefined;
    const block = this.hasEnded ? undefined : this.grid.next(sink);
    if (this.grid.hasEnded) this.close();
    return block && new BlockHandle(this, block);
  }

  skipBlocks(count: number): number {
    if (this.hasEnded) return 0;
    if (count < volume(this.header.grid)) this.repeated = undefined;
    if (!this.repeated) return this.run((grid) => grid.skipBlocks(count));
    this.close();
    return sum(this.repeated.executions, (executions) => executions);
  }

  skipped(): InstructionTally {
    return this.repeated ?? this.launch.skipped();
  }

  outcomeOf(gap: number, count: number): SkipCounts | undefined {
    if (this.hasEnded || !this.grid.passBlocks(gap)) return undefined;
    this.skipBlocks(count);
    return this.fault || this.launch.warning || this.output ? undefined : this.launch.takeSkipCounts();
  }

  credit(count: number, outcome: SkipCounts): number | undefined {
    if (this.hasEnded || !this.launch.canAdd(outcome) || !this.grid.passBlocks(count)) return undefined;
    return this.run(() => this.launch.add(outcome));
  }

  /** Gives back the memory of its blocks. Needed only for a launch that is given up before it has ended. */
  close(): void {
    this.hasEnded = true;
    this.launch.close();
  }

  /** For its blocks alone. Returns the instructions that the work skipped. */
  run(work: (grid: Grid) => void): number {
    const { recorder } = this.launch;
    const before = recorder.skippedInstructions;
    try {
      work(this.grid);
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
      this.fault = this.diagnose(error, 'error');
    }
    recorder.flush();
    if (this.fault || this.grid.hasEnded) this.close();
    return recorder.skippedInstructions - before;
  }

  private countAsSkipped(words: Int32Array, from: number, to: number): void {
    const record = new RecordCursor();
    record.words = words;
    for (record.position = from; record.position < to;) {
      record.step();
      this.launch.recorder.count(record.index, record.mask);
    }
  }

  private diagnose(fault: Fault, severity: 'error' | 'warning'): Diagnostic {
    const { source, module } = this.kernel;
    const launch = { number: this.launch.settings.number, displayName: this.displayName, source };
    return diagnoseFault(fault, severity, launch, module.image.module, module.demangle);
  }
}
