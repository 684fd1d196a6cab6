/** A packed trace as a source of blocks. */
import { InputError } from '../../src-shared/diagnostic';
import { opcodeFamily } from '../../src-shared/opcodes';
import type { InstructionTally, RecordSink, SourceBlock, SplittableSource } from './block-source';
import type { BlockEntry, KernelReader } from './kernel-reader';
import { SEGMENT_ENTRY_WORDS } from './layout';
import type { KernelHeader, StaticInstruction } from './model';
import { SkipTally } from './skip-tally';
import { WarpCursor } from './warp-cursor';

const MAX_WARPS = 32;
/** A block with at most this many words for each instruction that is asked for is given whole. */
const WHOLE_BLOCK_WORDS = 4;
/** So many warps at a time may hold a chunk's worth of records each, which makes 160 MB. */
const WARPS_READING_AHEAD = 1280;

/** What an instruction means for cutting a block: nothing, a barrier of all its warps, or a tie between some of them. */
const FREE = 0;
const BLOCK_BARRIER = 1;
const TIE = 2;

function tieOf({ opcode, barrier }: StaticInstruction): number {
  const family = opcodeFamily(opcode);
  if (family === 'barrier') return opcode.includes('.ARV') || barrier?.threads ? TIE : BLOCK_BARRIER;
  return family === 'mbarrier' || family === 'clusterBarrier' ? TIE : FREE;
}

/** Where each warp's segments start in the block's entry, and where the last end. */
function warpEntries({ page, start, end }: BlockEntry): number[] {
  const entries: number[] = [];
  for (let at = start; at < end; at += SEGMENT_ENTRY_WORDS)
    if (at === start || page[at] !== page[at - SEGMENT_ENTRY_WORDS]) entries.push(at);
  entries.push(end);
  return entries;
}

class TraceBlock implements SourceBlock {
  liveWarps: number;
  private readonly entries: number[];
  /** Only a block that is read in parts has them. */
  private cursors: WarpCursor[] | undefined = undefined;
  /** By warp: the barriers of the whole block that it has passed. */
  private barriers: number[] = [];
  /** A trace does not say which arrivals belong together, so a block with ties is never cut. */
  private isTied = false;

  constructor(
    private readonly source: TraceSource,
    private readonly entry: BlockEntry,
    private readonly sink: RecordSink,
  ) {
    this.entries = warpEntries(entry);
    const warps = this.entries.length - 1;
    if (warps > MAX_WARPS) throw new InputError(`a block of ${source.header.name} has more than ${MAX_WARPS} warps`);
    this.liveWarps = warps === MAX_WARPS ? -1 : ~(-1 << warps);
  }

  get ended(): boolean {
    return this.liveWarps === 0;
  }

  record(instructions: number, warp?: number): void {
    if (this.isShort(instructions)) this.giveWhole();
    else this.advance(instructions, warp, this.sink);
  }

  skip(instructions: number): number {
    const { source } = this;
    const before = source.tally.instructions;
    if (this.isShort(instructions)) {
      source.skipWhole(this.entry);
      this.liveWarps = 0;
    } else if (!this.isTied && !source.hasTies) this.advance(instructions, undefined, undefined);
    return source.tally.instructions - before;
  }

  private giveWhole(): void {
    const { page } = this.entry;
    const { entries, sink } = this;
    for (let warp = 0; warp < entries.length - 1; warp++)
      for (let at = entries[warp]; at < entries[warp + 1]; at += SEGMENT_ENTRY_WORDS)
        sink.take(warp, this.source.reader.chunk(page[at + 1]), page[at + 2], page[at + 2] + page[at + 3]);
    this.liveWarps = 0;
  }

  private isShort(instructions: number): boolean {
    if (this.cursors) return false;
    const { page, start, end } = this.entry;
    let words = 0;
    for (let at = start; at < end; at += SEGMENT_ENTRY_WORDS) words += page[at + 3];
    return words <= WHOLE_BLOCK_WORDS * instructions * (this.entries.length - 1);
  }

  /** After their own records, all warps go on through the last barrier that any of them has passed. No `sink` skips. */
  private advance(instructions: number, only: number | undefined, sink: RecordSink | undefined): void {
    const cursors = (this.cursors ??= this.openCursors());
    for (let warp = only ?? 0; warp <= (only ?? cursors.length - 1); warp++)
      this.advanceWarp(warp, cursors[warp], instructions, 0, sink);
    if (this.isTied) return;
    const passed = Math.max(...this.barriers);
    for (let warp = 0; warp < cursors.length; warp++) this.advanceWarp(warp, cursors[warp], 0, passed, sink);
  }

  private advanceWarp(warp: number, cursor: WarpCursor, count: number, barriers: number, sink?: RecordSink): void {
    if (((this.liveWarps >>> warp) & 1) === 0) return;
    const { ties, tally } = this.source;
    let passed = this.barriers[warp];
    for (let left = count; (left > 0 || passed < barriers) && cursor.hasMore();) {
      const from = cursor.position;
      for (; cursor.position < cursor.end && (left > 0 || passed < barriers); left--) {
        cursor.step();
        if (!sink) tally.addRecord(cursor.index, cursor.mask);
        const tie = ties[cursor.index];
        if (tie === FREE || cursor.mask === 0) continue;
        if (tie === BLOCK_BARRIER) passed++;
        else this.isTied = this.source.hasTies = true;
      }
      sink?.take(warp, cursor.words, from, cursor.position);
    }
    this.barriers[warp] = passed;
    if (!cursor.isAtEnd) return;
    this.liveWarps &= ~(1 << warp);
    this.source.openWarps--;
  }

  private openCursors(): WarpCursor[] {
    this.source.learnTies();
    this.barriers = this.entries.slice(1).fill(0);
    return this.barriers.map((_, warp) => {
      const cursor = new WarpCursor();
      cursor.readsAhead = this.source.openWarps++ < WARPS_READING_AHEAD;
      cursor.open(this.source.reader, this.entry, this.entries[warp]);
      return cursor;
    });
  }
}

export class TraceSource implements SplittableSource<Float64Array> {
  readonly header: KernelHeader;
  readonly instructions: StaticInstruction[];
  readonly patterns: number[][];
  /** By static instruction. */
  readonly ties: number[] = [];
  /** Whether a block has met one. The table alone would tell sooner, but not equally while a trace is being read. */
  hasTies = false;
  /** Warps that are being read in parts. */
  openWarps = 0;
  private readonly skips = new SkipTally();

  constructor(readonly reader: KernelReader) {
    ({ header: this.header, instructions: this.instructions, patterns: this.patterns } = reader.trace);
  }

  get tally(): SkipTally {
    this.skips.fit(this.instructions.length);
    return this.skips;
  }

  nextBlock(sink: RecordSink): TraceBlock | undefined {
    const entry = this.reader.nextBlock();
    return entry && new TraceBlock(this, entry, sink);
  }

  skipBlocks(count: number): number {
    const before = this.skips.instructions;
    for (let i = 0, entry; i < count && (entry = this.reader.nextBlock()); i++) this.skipWhole(entry);
    return this.skips.instructions - before;
  }

  skipWhole({ page, start, end }: BlockEntry): void {
    const { reader, tally } = this;
    for (let at = start; at < end; at += SEGMENT_ENTRY_WORDS)
      tally.addWords(reader.chunk(page[at + 1]), page[at + 2], page[at + 2] + page[at + 3]);
  }

  skipped(): InstructionTally {
    return this.tally.totals();
  }

  outcomeOf(gap: number, count: number): Float64Array {
    this.passBlocks(gap);
    const { counts } = this.tally;
    counts.fill(0);
    this.skipBlocks(count);
    return counts;
  }

  credit(count: number, outcome: Float64Array): number {
    const before = this.skips.instructions;
    this.passBlocks(count);
    this.tally.addCounts(outcome);
    return this.skips.instructions - before;
  }

  learnTies(): void {
    const { ties, instructions } = this;
    while (ties.length < instructions.length) ties.push(tieOf(instructions[ties.length]));
  }

  private passBlocks(count: number): void {
    for (let i = 0; i < count; i++) this.reader.nextBlock();
  }
}
