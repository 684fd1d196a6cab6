/** A block's sixteen barriers. They count warps, and a warp arrives when all of its live lanes have. */
import { lowestLane, popcount } from '../../trace/bits';
import { KernelFault } from '../machine/fault';
import { LANES, lanesOf } from '../machine/lanes';
import { readPredicate, readWord } from '../machine/ports';
import type { BarrierControl, Segment } from '../program/model';
import { worksAfter } from './bypass';
import type { Path } from './path';
import type { RunningWarp as Warp } from './warp';

const BARRIER_COUNT = 16;

class Barrier {
  arrivedWarps = 0;
  /** Absent for the whole block. */
  threads: number | undefined = undefined;
  waiting: Warp[] = [];
  ayes = 0;
  voters = 0;

  constructor(readonly id: number) {}

  reset(): void {
    this.arrivedWarps = this.ayes = this.voters = 0;
    this.waiting = [];
  }
}

function controlOf({ segment }: Path): BarrierControl {
  return segment.control as BarrierControl;
}

function deliverVote(warp: Warp, path: Path, ayes: number, voters: number): void {
  const { vote } = controlOf(path);
  if (!vote?.result) return;
  const slot = warp.slotOf(vote.result);
  for (const lane of lanesOf(path.mask))
    warp.registers.s32[(slot + lane * vote.result.bytes) / 4] = vote.decide(ayes, voters);
}

export class Barriers {
  /** Of the barriers at which some warp has arrived. */
  private pendingCount = 0;
  private readonly barriers = Array.from({ length: BARRIER_COUNT }, (_, id) => new Barrier(id));
  private warpCount = 0;
  private liveWarps = 0;
  /** The first warp to exit, and where it was last. */
  private leaver: { warp: Warp; segment: Segment } | undefined;

  start(warpCount: number): void {
    this.warpCount = this.liveWarps = warpCount;
    this.leaver = undefined;
    if (this.pendingCount > 0) for (const barrier of this.barriers) barrier.reset();
    this.pendingCount = 0;
  }

  /** Whether a warp has arrived at one that has not opened. */
  get isPending(): boolean {
    return this.pendingCount > 0;
  }

  /** Whether such a warp has gone on, as after `bar.arrive`. */
  get isOwed(): boolean {
    return this.isPending && this.barriers.some(({ arrivedWarps, waiting }) => arrivedWarps > waiting.length);
  }

  reach(warp: Warp, path: Path, control: BarrierControl): void {
    const lane = lowestLane(path.mask);
    path.barrier = readWord(warp, control.id, lane) & (BARRIER_COUNT - 1);
    path.barrierThreads = control.threads && readWord(warp, control.threads, lane);
    path.ayes = control.vote ? readPredicate(warp, control.vote.source) & path.mask : 0;
    warp.advanced = true;
    if (!control.waits) {
      if (lane === lowestLane(warp.live)) this.settle(this.arrive(warp, path));
      return warp.move(path, path.mask, path.frame, path.segment.next);
    }
    path.state = 'at-barrier';
    if (warp.paths.length > 1) for (const other of warp.paths) warp.checkNotBypassed(path, other);
    this.arriveIfWhole(warp);
  }

  noteExit(warp: Warp, segment: Segment): void {
    if (warp.live !== 0) return this.arriveIfWhole(warp);
    this.liveWarps--;
    this.leaver ??= { warp, segment };
    if (this.isPending) for (const barrier of this.barriers) if (barrier.arrivedWarps > 0) this.settle(barrier);
  }

  /** The card lets whole warps get away with what lanes may not do, so this is a warning and the kernel goes on. */
  private checkWarpsAgree(waiting: Warp[]): void {
    const [first] = waiting;
    const [path] = first.paths;
    const { leaver } = this;
    if (!controlOf(path).aligned || first.launch.warning) return;
    const stray = waiting.find(({ paths }) => paths[0].segment !== path.segment);
    const hasPassed = leaver && path.frame.depth === 0 && worksAfter(path.segment, leaver.segment);
    const other = stray ?? (hasPassed ? leaver.warp : undefined);
    if (!other) return;
    const deed = stray ? `waits at another, on line ${stray.paths[0].instruction.line}` : 'has gone past it and exited';
    const what = `waits at a barrier, while ${other.nameOf(0)} ${deed}`;
    first.launch.warn(new KernelFault('divergent-barrier', first, lowestLane(path.mask), what));
  }

  private arriveIfWhole(warp: Warp): void {
    const { paths } = warp;
    if (paths.some(({ state }) => state !== 'at-barrier')) return;
    const barrier = this.arrive(warp, paths[0]);
    barrier.waiting.push(warp);
    for (const path of paths) {
      barrier.ayes += popcount(path.ayes);
      barrier.voters += popcount(path.mask);
    }
    this.settle(barrier);
  }

  private arrive(warp: Warp, path: Path): Barrier {
    const barrier = this.barriers[path.barrier];
    barrier.threads = path.barrierThreads;
    if (barrier.arrivedWarps++ === 0) this.pendingCount++;
    // One that waits is recorded when it is let go, so that no cut parts the warps that pass together.
    if (!controlOf(path).waits)
      warp.recorder.barrier(warp.index, path.segment.barrierIndex, warp.live, barrier.id, barrier.threads);
    return barrier;
  }

  /** Lets the warps go on if all have come. Those that have exited are not waited for. */
  private settle(barrier: Barrier): void {
    const { arrivedWarps, threads = this.warpCount * LANES, waiting, ayes, voters } = barrier;
    const excused = arrivedWarps >= this.liveWarps ? this.warpCount - this.liveWarps : 0;
    if ((arrivedWarps + excused) * LANES < threads) return;
    if (barrier.threads === undefined && waiting.length > 0) this.checkWarpsAgree(waiting);
    barrier.reset();
    this.pendingCount--;
    for (const warp of waiting) {
      const paths = warp.paths.length === 1 ? warp.paths : [...warp.paths];
      warp.recorder.barrier(warp.index, paths[0].segment.barrierIndex, warp.live, barrier.id, barrier.threads);
      warp.wasReleased = true;
      for (const path of paths) {
        deliverVote(warp, path, ayes, voters);
        path.state = 'ready';
      }
      for (const path of paths) warp.move(path, path.mask, path.frame, path.segment.next);
    }
  }
}
