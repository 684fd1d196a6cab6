import type { MemoryAccess } from '../../trace/memory-access';
import type { StaticInstruction } from '../../trace/model';
import { type Kind, NO_LINE, Origin, Pipe, Stall } from '../codes';
import type { Component } from '../power/instruction-energy';
import { emptyStallRow } from '../statistics/stall-table';

export type OperationKind = keyof typeof Kind;

/** A static instruction, decoded for one GPU. */
export class Operation {
  kind: OperationKind = 'arithmetic';
  pc = 0;
  pipe = Pipe.none;
  /** Cycles for which it holds the pipe. */
  interval = 1;
  /** The stall reason of a warp that waits for the pipe. */
  throttle = Stall.mathPipeThrottle;
  latency = 1;
  /** Least cycles until the warp's next instruction. */
  gap = 1;
  /** A result takes one cycle more to reach another pipe than its own. */
  origin = Origin.alu;

  /** Scoreboard slots that must be ready before it issues. */
  awaits: number[] = [];
  /** Slots that its result makes ready. */
  results: number[] = [];
  /** Slots that are ready once it has read its operands, which memory instructions do late. */
  holds: number[] = [];
  /** The slot of a predicate that guards it, or 0. */
  guard = 0;

  /** What it reads from the register banks; less where the warp's instruction before has just read some of it. */
  bankDemand = 0;
  bankDemandWithReuse = 0;

  /** The 128-byte line of its code, and the 64-byte line of the constant that it reads. */
  codeLine = 0;
  constantLine = NO_LINE;

  access: MemoryAccess | undefined = undefined;
  /** Global loads: leave L1 out. Bulk copies: write to global memory. */
  bypasses = false;
  /** Global loads: a miss brings its whole line into L2. */
  prefetchesLine = false;
  /** Barriers: which one, and the warps that take part, or 0 for all. */
  barrier = 0;
  barrierWarps = 0;
  /** Waits for groups of copies or products: how many may stay pending. */
  pendingGroups = 0;
  /** Shuffles and warpgroup products: passes through shared memory. */
  passes = 1;
  /** Branches such as `BSYNC` and `EXIT`, after which a divergent warp switches to another path. */
  endsPath = false;
  /** Branches: further cycles when taken, for a call and for a target that is in a register. */
  targetCycles = 0;
  /** Warpgroup products: cycles in the tensor core, and whether it is the last of its group. */
  productCycles = 0;
  closesGroup = false;
  /** Tensor products other than FP64's. A card lowers its clock at the first of these that a kernel runs. */
  slowsClock = false;
  /** Mbarriers and bulk copies: what a trace tells of their operands. */
  mbarrier: StaticInstruction['mbarrier'] = undefined;
  bulkCopy: StaticInstruction['bulkCopy'] = undefined;
  /** Arrivals at an mbarrier: it takes effect once the warp's asynchronous copies have landed. */
  followsCopies = false;
  /** Waits at an mbarrier: it looks once, and does not block. */
  onlyTests = false;

  /** The unit that runs it, and what that costs with all lanes active. */
  component: Component = 'Instruction issue';
  energyPj = 0.5;
  /** FP32 arithmetic: operands that are constants, or come from the reuse cache. */
  unreadOperands = 0;

  // What the chip had counted when it was last asked.
  /** Summed over its timed executions: lanes that took no part, and passes through the banks of L1. */
  idleLanes = 0;
  bankPasses = 0;
  /** The lines of global and local memory that they named. */
  lines = 0;
  stalls = emptyStallRow();
  /** Its executions that only warmed L2. */
  warmed = 0;
}
