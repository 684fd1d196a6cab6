/**
 * A warp and its divergence.
 *
 * Lanes that branch apart become separate paths. The path that is deepest in calls and then earliest in the routine
 * always runs first, and paths that meet are merged, so lanes reconverge at the first place that they share. A path
 * that spins on memory or waits for other lanes steps aside, as it does from Volta on, so locks within a warp work.
 */
import { lowestLane } from '../../trace/bits';
import { rankAfter } from '../compile/frontiers';
import type { Slot } from '../compile/register-file';
import { STACK_PIECE_BYTES } from '../machine/addresses';
import { KernelFault } from '../machine/fault';
import { LANES, WARPS_PER_GROUP } from '../machine/lanes';
import { RUNNING, WARP } from '../machine/layout';
import type { Memory } from '../machine/memory';
import { coordinateOf, type SpecialRegister } from '../machine/special-registers';
import type { Views } from '../machine/views';
import type { ThreadPlace, Warp, WarpBlock } from '../machine/warp';
import type { Segment } from '../program/model';
import type { VirtualRegister } from '../program/operands';
import { alignUp } from '../syntax/types';
import { bypassOf } from './bypass';
import type { Launch } from './launch';
import { type Frame, Path } from './path';
import type { RecordOutlet } from './record-outlet';
import type { Recorder } from './recorder';

export interface WarpOwner extends WarpBlock {
  readonly outlet: RecordOutlet;
  executed: number;
}

export class RunningWarp implements Warp {
  readonly memory: Memory;
  readonly recorder: Recorder;
  readonly stackLimit: number;
  /** Of its register file, in the machine's memory. */
  readonly base: number;
  live = 0;
  paths: Path[] = [];
  /** The one that is running, or last ran. */
  path!: Path;
  executed = 0;
  clusterArrivals = 0;
  /** The waits that have failed since one succeeded, or since it polled memory. */
  timeouts = 0;
  isWanted = true;
  /** Whether this turn did more than find that it must still wait. */
  advanced = false;
  /** Its turn ends at the first jump back, call or barrier once it has executed so many. */
  stopAt = 0;
  /** Ends its turn at the next barrier. */
  stopsAtBarrier = false;
  /** Whether a barrier has let it go, and whether it has jumped back, since each was last cleared. */
  wasReleased = false;
  hasGoneBack = false;
  /** The budget that compiled code was last entered with. */
  budget = 0;

  constructor(
    readonly launch: Launch,
    readonly block: WarpOwner,
    readonly index: number,
  ) {
    this.memory = launch.device.memory;
    this.recorder = launch.recorder;
    this.stackLimit = launch.program.stackBytes;
    this.base = launch.reserve(launch.code.file.sizeBytes);
    this.setWord(WARP.sharedIndex, block.sharedIndex);
    this.setWord(WARP.sharedFirst, block.sharedFirst);
    this.setWord(WARP.sharedEnd, block.sharedEnd);
    this.setWord(WARP.index, index);
    this.growStack(launch.program.kernel.frameBytes);
    for (const [special, slot] of launch.code.file.specials)
      if (special.variesBy !== 'block') this.loadSpecial(special, slot);
  }

  get registers(): Views {
    return this.memory.machine;
  }

  get frame(): Frame {
    return this.path.frame;
  }

  /** The warpgroup products that it has made. */
  get products(): number {
    return this.word(WARP.products);
  }

  get clock(): number {
    return this.executed + this.budget - this.registers.s32[RUNNING.budget / 4];
  }

  start(threads: number): void {
    const routine = this.launch.program.kernel;
    const end = routine.frameBytes;
    const frame = { routine, caller: undefined, callSite: undefined, depth: 0, start: 0, end, saved: undefined };
    this.live = threads >= LANES ? -1 : ~(-1 << threads);
    this.path = new Path(this.live, frame, routine.segments[0], 0);
    this.paths = [this.path];
    this.executed = this.clusterArrivals = this.timeouts = 0;
    const { device } = this.launch;
    if (this.index % WARPS_PER_GROUP === 0) device.groupCount = (device.groupCount + 1) | 0;
    this.setWord(WARP.group, device.groupCount);
    this.setWord(WARP.products, 0);
    this.setWord(WARP.poll, 0);
    for (const { special, slot } of this.launch.blockSpecials) this.loadSpecial(special, slot);
  }

  /** Sends some of a path's lanes to the start of a segment. */
  move(path: Path, mask: number, frame: Frame, segment: Segment): void {
    if (mask === 0) return;
    const goesBack = frame === path.frame && segment.rank <= path.segment.rank;
    const rank = frame === path.frame ? rankAfter(path.segment, segment) : segment.rank;
    let moved = path;
    if (mask === path.mask) {
      path.frame = frame;
      path.segment = segment;
      path.rank = rank;
      path.step = 0;
      path.piece = -1;
    } else {
      path.mask &= ~mask;
      this.paths.push((moved = new Path(mask, frame, segment, rank)));
    }
    this.hasGoneBack ||= goesBack;
    moved.state = goesBack && this.isSpinning(moved) ? 'spinning' : 'ready';
    if (this.paths.length > 1) this.merge(moved);
  }

  checkNotBypassed(waiting: Path, other: Path): void {
    const deed = bypassOf(waiting, other);
    if (deed === undefined) return;
    const what = `waits at a barrier, while ${this.nameOf(lowestLane(other.mask))} ${deed}`;
    throw new KernelFault('divergent-barrier', this, lowestLane(waiting.mask), what);
  }

  /** Where a pinned register is in the machine's memory. */
  readonly slotOf = (register: VirtualRegister): number => this.base + this.launch.code.file.slotOf(register).offset;

  /** Stacks start as long as the kernel's own frame, since most never need what recursion could take. */
  growStack(bytes: number): void {
    const [start, before] = [this.word(WARP.stackIndex), this.word(WARP.stackBytes)];
    if (bytes <= before) return;
    const after = Math.min(alignUp(Math.max(bytes, 2 * before), STACK_PIECE_BYTES), this.stackLimit);
    const moved = this.launch.reserve(after * LANES);
    this.registers.u8.copyWithin(moved, start, start + before * LANES);
    this.setWord(WARP.stackIndex, moved);
    this.setWord(WARP.stackBytes, after);
  }

  stackIndex(lane: number, offset: number): number {
    const piece = (offset & -STACK_PIECE_BYTES) * LANES + lane * STACK_PIECE_BYTES;
    return this.word(WARP.stackIndex) + piece + (offset & (STACK_PIECE_BYTES - 1));
  }

  notePoll(word: number): void {
    const hash = this.word(WARP.poll);
    this.timeouts = 0;
    this.setWord(WARP.poll, (Math.imul(hash ^ word, 0x9e3779b1) + (hash >>> 15)) | 0 || 1);
  }

  nameOf(lane: number): string {
    const thread = [0, 1, 2].map((axis) => coordinateOf(this.index * LANES + lane, this.launch.settings.block, axis));
    return `thread (${thread.join(', ')}) of block (${this.block.position.join(', ')})`;
  }

  placeOf(lane: number): ThreadPlace {
    const path = this.paths.find(({ mask }) => (mask >>> lane) & 1) ?? this.path;
    const { instruction } = path;
    const calls = [];
    let { line } = instruction;
    for (let frame: Frame | undefined = path.frame; frame; frame = frame.caller) {
      calls.push({ name: frame.routine.name, line });
      line = frame.callSite?.steps.at(-1)?.instruction.line ?? 0;
    }
    return { thread: this.nameOf(lane), instruction, calls };
  }

  private word(offset: number): number {
    return this.registers.s32[(this.base + offset) >> 2];
  }

  private setWord(offset: number, value: number): void {
    this.registers.s32[(this.base + offset) >> 2] = value;
  }

  private loadSpecial(special: SpecialRegister, { offset, stride }: Slot): void {
    for (let lane = 0; lane < (stride === 0 ? 1 : LANES); lane++) {
      const value = special.value(this, lane);
      this.setWord(offset + 4 * lane, value);
      if (stride === 0) this.setWord(offset + 4, value < 2 ** 32 ? 0 : Math.floor(value / 2 ** 32));
    }
  }

  /** A loop spins when a turn has polled the same values at the same addresses as the turn before. */
  private isSpinning(path: Path): boolean {
    const poll = this.word(WARP.poll);
    if (poll === 0) return false;
    const isSame = path.lastPoll === poll;
    path.lastPoll = poll;
    this.setWord(WARP.poll, 0);
    this.advanced ||= !isSame;
    return isSame;
  }

  private merge(path: Path): void {
    const { paths } = this;
    for (const other of paths) {
      if (other.state === 'at-barrier') this.checkNotBypassed(other, path);
      const meets = other !== path && other.segment === path.segment && other.frame === path.frame;
      if (!meets || other.step > 0 || other.state === 'at-barrier' || (other.meeting && other.state === 'ready'))
        continue;
      other.mask |= path.mask;
      other.rank = Math.max(other.rank, path.rank);
      other.state = 'ready';
      other.piece = -1;
      other.meeting = undefined;
      paths.splice(paths.indexOf(path), 1);
      return;
    }
  }
}
