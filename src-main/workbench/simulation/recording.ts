/** Watches what a launch's executor records on its way to timing: counts all of it, and packs what the run has room for. */
import type { Kernel } from '../../../src-shared/kernel';
import type { InstructionCounts } from '../../analysis/profile/instruction-counts';
import { Profiler } from '../../analysis/profile/profiler';
import type { ExecutedBlock, Execution } from '../../ptx/executor';
import type { BlockSource, InstructionTally, RecordSink } from '../../trace/block-source';
import type { ChunkStore } from '../../trace/chunks';
import { KernelWriter } from '../../trace/kernel-writer';
import { SEGMENT_WORDS } from '../../trace/layout';
import type { KernelHeader, KernelTrace, StaticInstruction } from '../../trace/model';

/** What a launch's records showed. */
export interface Recorded extends Required<Pick<Kernel, 'activeLanes'>> {
  counts: InstructionCounts[];
  trace: KernelTrace;
}

export class Recording implements BlockSource {
  readonly header: KernelHeader;
  readonly instructions: StaticInstruction[];
  readonly patterns: number[][];
  readonly blocksAtOnce: number;
  packedWords = 0;
  private isWhole = true;
  private readonly profiler: Profiler;
  private readonly writer: KernelWriter;
  /** Blocks that may have more to pack, the oldest first. */
  private open: ExecutedBlock[] = [];

  constructor(
    private readonly execution: Execution,
    chunks: ChunkStore,
    private readonly roomWords: number,
  ) {
    ({ header: this.header, instructions: this.instructions, patterns: this.patterns } = execution);
    this.blocksAtOnce = execution.blocksAtOnce;
    this.profiler = new Profiler(execution);
    this.writer = new KernelWriter(this.header, chunks);
  }

  /** Whether it still packs what it is given. */
  get hasRoom(): boolean {
    return this.packedWords < this.roomWords;
  }

  nextBlock(sink: RecordSink): ExecutedBlock | undefined {
    this.endBlocks();
    // A block can be given records before it is known which it is.
    let early: [warp: number, words: Int32Array][] | undefined = [];
    const block = this.execution.nextBlock({
      take: (warp, words, from, to) => {
        this.profiler.count(words, from, to);
        if (early) early.push([warp, words.slice(from, to)]);
        else if (block) this.pack(block, warp, words, from, to);
        sink.take(warp, words, from, to);
      },
    });
    if (block) for (const [warp, words] of early) this.pack(block, warp, words, 0, words.length);
    early = undefined;
    if (block && this.hasRoom) this.open.push(block);
    return block;
  }

  skipBlocks(count: number): number {
    return this.execution.skipBlocks(count);
  }

  skipped(): InstructionTally {
    return this.execution.skipped();
  }

  /** Once the launch has ended. The counts are of what was recorded alone. */
  finish(): Recorded {
    const { instructions, patterns } = this;
    const isSample = !this.isWhole || this.skipped().executions.some((count) => count > 0);
    const trace = { ...this.writer.finish(), instructions, patterns, ...(isSample && { isSample }) };
    return { counts: this.profiler.finish(), activeLanes: [...this.profiler.activeLanes], trace };
  }

  private pack(block: ExecutedBlock, warp: number, words: Int32Array, from: number, to: number): void {
    if (!this.hasRoom) return void (this.isWhole = false);
    const stream = this.writer.warp(block.id, warp);
    if (stream.length + to - from > SEGMENT_WORDS) this.writer.takeSegment(stream);
    stream.append(words, from, to - from);
    this.packedWords += to - from;
  }

  /** Keeps the writer's memory flat where blocks run one after another. */
  private endBlocks(): void {
    if (this.open.length === 0 || !this.open[0].ended || !this.open.every(({ ended }) => ended)) return;
    this.open = [];
    this.writer.endBlocks();
  }
}
