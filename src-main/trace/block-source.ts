/**
 * Where timing gets a launch's work from: a packed trace, or the PTX executor. Timing pulls, so nothing has to exist
 * whole, and sampling can pass over work that it does not time.
 */
import { type KernelHeader, type StaticInstruction, volume } from './model';

/** Takes the records of a block's warps, in the layout of `layout.ts`, a stretch of one warp at a time. */
export interface RecordSink {
  /** `words` may be overwritten once the call has returned. */
  take(warp: number, words: Int32Array, from: number, to: number): void;
}

/**
 * A block that has been started. Both methods stop only at a clean cut: one at which no warp has arrived at a named
 * barrier that has not yet opened. The records between two cuts can therefore be timed without those before them. A
 * block that offers no such cut runs on until it does, or until it ends.
 */
export interface SourceBlock {
  readonly ended: boolean;
  /** The warps that have more to run are the set bits. */
  readonly liveWarps: number;
  /**
   * Runs on by about `instructions` for each warp and gives the records to the sink. Unless the block has ended, some
   * record always comes of it. Where the block waits for others, those are run too, and their sinks get their records.
   * With a `warp`, only that one is wanted, and the others run no further than it needs: their records would pile up.
   */
  record(instructions: number, warp?: number): void;
  /**
   * Runs on by about `instructions` for each warp, records nothing, and returns the warp instructions run. That is 0
   * where the block waits for another.
   */
  skip(instructions: number): number;
}

/** Totals by static instruction. */
export interface InstructionTally {
  executions: Float64Array;
  /** Active lanes, summed over the executions. */
  lanes: Float64Array;
}

export interface BlockSource {
  readonly header: KernelHeader;
  /** What the records refer to. Both tables may grow while blocks run. */
  readonly instructions: StaticInstruction[];
  readonly patterns: number[][];
  /** How many blocks start together, as a cluster's do. Absent for 1. */
  readonly blocksAtOnce?: number;
  /** Starts the next block in launch order, and runs none of it. Absent once there are no more, or after a fault. */
  nextBlock(sink: RecordSink): SourceBlock | undefined;
  /** Runs the next `count` blocks whole, records nothing, and returns the warp instructions run. */
  skipBlocks(count: number): number;
  /** Of all that has been skipped so far. */
  skipped(): InstructionTally;
}

/** A source whose blocks do not depend on one another. A copy of it, in another thread, can skip some of them for it. */
export interface SplittableSource<Outcome = unknown> extends BlockSource {
  /** For the copy: leaves `gap` blocks out, and skips the next `count`. Gives nothing where they did more than is counted. */
  outcomeOf(gap: number, count: number): Outcome | undefined;
  /** Does what `skipBlocks` would, by what a copy found. Gives nothing, and changes nothing, where it cannot. */
  credit(count: number, outcome: Outcome): number | undefined;
}

const PIECES = 256;

/** A launch is skipped in pieces of so many blocks. Progress is reported between them, and threads share them out. */
export function pieceBlocksOf({ header, blocksAtOnce = 1 }: BlockSource): number {
  return blocksAtOnce * Math.ceil(volume(header.grid) / PIECES / blocksAtOnce);
}
