import { Kind, NO_LINE, Space, Stall } from '../../codes';
import { later } from '../cycles';
import type { Operation } from '../operation';
import { BarrierUnit } from './barrier-unit';
import type { Block } from './block';
import type { LoadStoreUnit } from './load-store-unit';
import * as mbarriers from './mbarriers/mbarrier-unit';
import type { Scoreboard } from './scoreboard';
import type { Warp } from './warp';

/** A sub-core goes on sending to the constant unit until its requests wait this long. */
const CONSTANT_QUEUE_CYCLES = 16;

/** Moves a warp on from an instruction that it issued `now`, and that holds it until a cycle for a reason. */
function hold(warp: Warp, now: i32, until: i32, reason: Stall): void {
  const next = now + warp.operation.gap;
  warp.subCore.advance(warp, later(until, next), until > next ? reason : Stall.wait);
}

/** Carries out the instructions that reach beyond a sub-core. */
export class ExecutionUnits {
  readonly barriers: BarrierUnit = new BarrierUnit();
  private constantsFreeAt: i32 = 0;

  constructor(
    private readonly lsu: LoadStoreUnit,
    private readonly scoreboard: Scoreboard,
  ) {}

  restartClock(): void {
    this.lsu.restartClock();
    this.barriers.restartClock();
    this.constantsFreeAt = 0;
  }

  execute(warp: Warp, operation: Operation, now: i32): void {
    const lsu = this.lsu;
    const subCore = warp.subCore;
    const block = warp.block;
    if (operation.space !== Space.none) {
      let ready = lsu.access(warp, operation, now);
      if (operation.kind === Kind.asyncCopy) {
        warp.copies.add(ready);
      } else if (operation.results.length > 0) {
        if (operation.space !== Space.shared) warp.loadsDoneAt = ready = later(ready, warp.loadsDoneAt);
        this.deliver(warp, operation, ready);
      }
      return subCore.advance(warp, now + operation.gap, Stall.wait);
    }
    switch (operation.kind) {
      case Kind.constantLoad:
        this.deliver(warp, operation, this.loadConstant(warp, operation, now));
        break;
      case Kind.shuffle:
      case Kind.texture:
        this.deliver(warp, operation, lsu.pass(warp, operation, operation.passes, now));
        break;
      case Kind.barrier:
        if (warp.mask === 0) break;
        subCore.park(warp);
        this.barriers.arrive(warp, operation, later(now, warp.sharedDoneAt), true);
        return this.freeIfStuck(block, now);
      case Kind.arrive:
        if (warp.mask !== 0) this.barriers.arrive(warp, operation, now, false);
        break;
      default:
        if (warp.mask !== 0) return this.executeAsync(warp, operation, now);
    }
    subCore.advance(warp, now + operation.gap, Stall.wait);
  }

  freeIfStuck(block: Block, now: i32): void {
    while (block.isStuckAtMbarrier) mbarriers.breakDeadlock(block, now);
  }

  /** Returns when the value is there. */
  private loadConstant(warp: Warp, operation: Operation, now: i32): i32 {
    const line = operation.constantLine;
    const start = later(now, this.constantsFreeAt);
    this.constantsFreeAt = start + operation.interval;
    warp.subCore.occupyPipe(operation.pipe, start - CONSTANT_QUEUE_CYCLES);
    return later(start, line === NO_LINE ? 0 : warp.tenancy.code.loadedConstant(line, start)) + operation.latency;
  }

  private executeAsync(warp: Warp, operation: Operation, now: i32): void {
    const lsu = this.lsu;
    switch (operation.kind) {
      case Kind.warpgroupProduct: {
        const products = warp.subCore.products;
        const end = products.add(operation.productCycles, now);
        lsu.feedProduct(operation.passes, now, end);
        warp.subCore.occupyPipe(operation.pipe, products.roomAt);
        warp.products.add(end + operation.latency);
        if (operation.closesGroup) warp.products.commit();
        break;
      }
      case Kind.awaitProducts:
        warp.products.commitIfOpen();
        return hold(warp, now, warp.products.allButDoneAt(operation.pendingGroups), Stall.gmma);
      case Kind.commitCopies:
        warp.copies.commit();
        break;
      case Kind.awaitCopies:
        return hold(warp, now, warp.copies.allButDoneAt(operation.pendingGroups), Stall.longScoreboard);
      case Kind.bulkCopy:
        this.startBulkCopy(warp, operation, now);
        break;
      case Kind.initMbarrier:
        lsu.enter(warp, operation, 1, now);
        mbarriers.initialise(warp, operation);
        break;
      case Kind.arriveAtMbarrier: {
        const start = lsu.enter(warp, operation, 1, now);
        this.deliver(warp, operation, start + operation.latency);
        mbarriers.arrive(warp, operation, operation.followsCopies ? later(start, warp.copies.doneAt) : start);
        break;
      }
      case Kind.awaitMbarrier: {
        const block = warp.block;
        mbarriers.wait(warp, operation, lsu.enter(warp, operation, 1, now));
        return this.freeIfStuck(block, now);
      }
      case Kind.fence:
        if (!operation.bypasses) return hold(warp, now, warp.drainedAt, Stall.membar);
        return hold(warp, now, later(now, later(warp.writesDoneAt, warp.drainedAt)) + operation.latency, Stall.membar);
      case Kind.sleep:
        return hold(warp, now, now + operation.latency, Stall.sleeping);
    }
    hold(warp, now, 0, Stall.wait);
  }

  private startBulkCopy(warp: Warp, operation: Operation, now: i32): void {
    const done = this.lsu.bulkCopy(warp, operation, now);
    if (operation.bypasses) return warp.copies.add(done);
    mbarriers.copyLands(warp, operation, done);
  }

  private deliver(warp: Warp, operation: Operation, ready: i32): void {
    this.scoreboard.reserve(warp.slot, operation.results, ready, operation.origin);
    if (ready > warp.drainedAt) warp.drainedAt = ready;
  }
}
