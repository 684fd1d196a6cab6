/** A launch's source, which takes from helpers the pieces that they have skipped, and skips the others itself. */
import {
  type BlockSource,
  type InstructionTally,
  pieceBlocksOf,
  type RecordSink,
  type SourceBlock,
  type SplittableSource,
} from '../../../trace/block-source';
import { type KernelHeader, type StaticInstruction, volume } from '../../../trace/model';
import type { Helpers, Split } from './helpers';
import { REACHED, type SkipTask } from './tasks';

/** The time of the rest is judged by the shortest of so many latest pieces, as the first run before their code is fast. */
const TRIAL_PIECES = 4;

export class HelpedSource implements BlockSource {
  readonly header: KernelHeader;
  readonly instructions: StaticInstruction[];
  readonly patterns: number[][];
  readonly blocksAtOnce: number | undefined;
  /** Blocks that have been started or skipped. */
  private position = 0;
  private readonly pieceBlocks: number;
  private readonly trialMs: number[] = [];
  private task: SkipTask | undefined;
  /** By piece. */
  private readonly outcomes = new Map<number, unknown>();

  /** `source` gives the blocks of `splittable`, and may be the same. `split` gives nothing for a launch that cannot be shared. */
  constructor(
    private readonly source: BlockSource,
    private readonly splittable: SplittableSource,
    private readonly helpers: Helpers,
    private readonly split: () => Split | undefined,
  ) {
    ({ header: this.header, instructions: this.instructions, patterns: this.patterns } = source);
    this.blocksAtOnce = source.blocksAtOnce;
    this.pieceBlocks = pieceBlocksOf(source);
  }

  nextBlock(sink: RecordSink): SourceBlock | undefined {
    this.moveOn(1);
    return this.source.nextBlock(sink);
  }

  /** Helpers serve only calls for exactly one piece. */
  skipBlocks(count: number): number {
    const { position, pieceBlocks } = this;
    const isPiece = position % pieceBlocks === 0 && count === Math.min(pieceBlocks, this.blocksLeft);
    const skipped = isPiece ? this.skipPiece(position / pieceBlocks, count) : this.source.skipBlocks(count);
    this.moveOn(count);
    return skipped;
  }

  skipped(): InstructionTally {
    return this.source.skipped();
  }

  private get blocksLeft(): number {
    return volume(this.header.grid) - this.position;
  }

  private moveOn(blocks: number): void {
    this.position += blocks;
    if (this.task) Atomics.store(this.task.board, REACHED, Math.floor(this.position / this.pieceBlocks));
  }

  private skipPiece(piece: number, count: number): number {
    if (this.task) return this.credit(this.task, piece, count) ?? this.source.skipBlocks(count);
    const start = performance.now();
    const skipped = this.source.skipBlocks(count);
    if (this.trialMs.push(performance.now() - start) >= TRIAL_PIECES) this.callHelpers();
    return skipped;
  }

  private credit({ id }: SkipTask, piece: number, count: number): number | undefined {
    for (const each of this.helpers.outcomes()) if (each.id === id) this.outcomes.set(each.piece, each.outcome);
    const outcome = this.outcomes.get(piece);
    this.outcomes.delete(piece);
    return outcome === undefined ? undefined : this.splittable.credit(count, outcome);
  }

  private callHelpers(): void {
    const skipMs = (Math.min(...this.trialMs.slice(-TRIAL_PIECES)) * this.blocksLeft) / this.pieceBlocks;
    this.task = this.helpers.beginIfUseful(skipMs, this.split);
  }
}
