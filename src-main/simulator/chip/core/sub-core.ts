import { popcount } from '../../../trace/bits';
import { Kind, Origin, Pipe, Stall } from '../../codes';
import { NEVER } from '../../time';
import { later } from '../cycles';
import * as gpu from '../gpu';
import { Ring } from '../memory/ring';
import type { Operation } from '../operation';
import { newScheduler, type Scheduler } from '../policies/schedulers';
import { ProductQueue } from './product-queue';
import { RegisterPorts } from './register-ports';
import { cycleOf, delayed, originOf } from './scoreboard';
import type { Sm } from './sm';
import type { Warp } from './warp';
import { NO_RANK, WarpPool } from './warp-pool';

const ALL_LANES = -1;
/** No barrier is released sooner than this after the arrival that completes it. */
const RUN_AHEAD_CYCLES = 12;
/** Instructions are 16 bytes apart, or 8 with a gap for scheduling words before Volta. */
const NEXT_PC_BYTES = 16;
const GUARD_DELAY = later(0, gpu.branch.predicateLatency - gpu.integer.latency);

/** A trace runs a divergent warp's paths in turn: a jump from the end of one is a switch to another. */
function branchCycles(branch: Operation, next: Operation): i32 {
  if (next.pc > branch.pc && next.pc <= branch.pc + NEXT_PC_BYTES) return 0;
  return gpu.branch.takenLatency + branch.targetCycles + (branch.endsPath ? gpu.branch.divergenceLatency : 0);
}

/** An instruction that could issue `at` has to wait until `until`, if that is later. Returns when it now can. */
function hold(operation: Operation, at: i32, until: i32, reason: Stall): i32 {
  operation.charge(reason, later(0, until - at));
  return later(at, until);
}

function waitFor(origin: Origin): Stall {
  return origin === Origin.long ? Stall.longScoreboard : origin === Origin.short ? Stall.shortScoreboard : Stall.wait;
}

/**
 * One warp scheduler with its pipes. It never steps through idle cycles: each warp's earliest issue is worked out when
 * the warp reaches an instruction, and the clock jumps to the first of them.
 */
export class SubCore {
  /** Nothing issues before this cycle. */
  nextCycle: i32 = NEVER;
  /** The cycle after the last issue. */
  freeAt: i32 = 0;
  /** The rank of a warp that was chosen for `nextCycle`, and has to wait for the other sub-cores to get there. */
  private chosen: i32 = NO_RANK;
  private parked: i32 = 0;
  private readonly pool: WarpPool = new WarpPool();
  private readonly scheduler: Scheduler = newScheduler();
  private readonly ports: RegisterPorts = new RegisterPorts();
  private readonly sharedQueue: Ring = new Ring(gpu.lsu.queueDepth);
  private readonly globalQueue: Ring = new Ring(gpu.lsu.queueDepth);
  readonly products: ProductQueue = new ProductQueue();

  constructor(private readonly sm: Sm) {}

  restartClock(): void {
    this.pool.pipeFreeAt.fill(0);
    this.pool.last = NO_RANK;
    this.products.restartClock();
    this.sharedQueue.clear();
    this.globalQueue.clear();
    this.freeAt = 0;
  }

  admit(warp: Warp): void {
    this.pool.add(warp);
    this.advance(warp, warp.chargedUntil + gpu.launch.warpLatency, Stall.noInstruction);
    this.wake(warp);
  }

  /**
   * Issues until `end`. The other sub-cores have reached `othersAt`: beyond it, only instructions that cannot
   * affect them, or be affected by them, may issue.
   */
  run(othersAt: i32, end: i32): void {
    const pool = this.pool;
    let now = this.nextCycle;
    let rank = this.chosen;
    for (; ; rank = NO_RANK) {
      if (rank === NO_RANK) {
        rank = pool.last;
        if (!this.scheduler.isGreedy || pool.issueCycle(rank, now) > now) {
          rank = this.scheduler.pick(pool, now);
          now = pool.issueCycle(rank, now);
        }
      }
      if (now >= end) break;
      const warp = pool.warps[rank];
      if (now > othersAt && (warp.operation.isShared || (this.parked > 0 && now > othersAt + RUN_AHEAD_CYCLES))) break;
      const continues = rank === pool.last && now - this.freeAt < warp.operation.interval;
      pool.last = rank;
      this.issue(warp, now, continues);
      now = this.freeAt;
    }
    this.chosen = rank;
    this.nextCycle = now;
  }

  /** The queue of an instruction's pipe keeps it until `leaveAt`. */
  enqueue(operation: Operation, leaveAt: i32): void {
    const queue = operation.pipe === Pipe.shared ? this.sharedQueue : this.globalQueue;
    queue.push(leaveAt);
    this.occupyPipe(operation.pipe, queue.roomAt);
  }

  occupyPipe(pipe: Pipe, until: i32): void {
    const pipeFreeAt = this.pool.pipeFreeAt;
    pipeFreeAt[pipe] = later(pipeFreeAt[pipe], until);
  }

  /** The warp waits until another resumes it. */
  park(warp: Warp): void {
    this.pool.readyAt[warp.rank] = NEVER;
    this.parked++;
    warp.block.parkedWarps++;
  }

  resume(warp: Warp, heldUntil: i32, reason: Stall): void {
    this.parked--;
    warp.block.parkedWarps--;
    this.advance(warp, heldUntil, reason);
    this.wake(warp);
  }

  /**
   * Moves a warp to its next instruction, and works out when that can issue. Each cycle until then is charged to the
   * instruction, under the first reason that holds. The instruction before may hold the warp for a `reason` of its own.
   */
  advance(warp: Warp, heldUntil: i32, reason: Stall): void {
    const previous = warp.operation;
    if (!warp.next()) return this.retire(warp, heldUntil, reason);
    const operation = warp.operations[warp.index];
    let at = hold(operation, warp.chargedUntil, heldUntil, reason);

    if (previous.kind === Kind.branch) {
      at = hold(operation, at, at + branchCycles(previous, operation), Stall.branchResolving);
    } else if (previous.pipe === operation.pipe) {
      // The compiler spaces a warp's own instructions by their pipe's interval.
      at = hold(operation, at, warp.chargedUntil - 1 + previous.interval, Stall.wait);
    }

    if (operation.codeLine !== warp.codeLine) {
      warp.codeLine = operation.codeLine;
      at = hold(operation, at, warp.tenancy.code.instruction(operation.codeLine, at), Stall.noInstruction);
    }

    const scoreboard = this.sm.scoreboard;
    let latest = scoreboard.latest(warp.slot, operation.awaits);
    if (operation.guard !== 0)
      latest = later(latest, delayed(scoreboard.entry(warp.slot, operation.guard), GUARD_DELAY));
    if (cycleOf(latest) >= at) {
      const origin = originOf(latest);
      const crossesPipes = origin < Origin.short && origin !== operation.origin;
      at = hold(operation, at, cycleOf(latest) + (crossesPipes ? 1 : 0), waitFor(origin));
    }

    if (operation.hasConstantOperand)
      at = hold(operation, at, warp.tenancy.code.operand(operation.constantLine, at), Stall.imcMiss);

    warp.operation = operation;
    warp.chargedUntil = at;
    this.pool.setNext(warp.rank, at, operation.pipe);
  }

  /** `continues`: the same warp issued last, and has waited for no more than its pipe. */
  private issue(warp: Warp, selectedAt: i32, continues: boolean): void {
    const operation = warp.operation;
    const pipeFreeAt = this.pool.pipeFreeAt;
    // A pipe that takes an instruction every cycle is never what a warp waits for.
    const throttledUntil = operation.interval > 1 ? pipeFreeAt[operation.pipe] : 0;
    hold(
      operation,
      hold(operation, warp.chargedUntil, throttledUntil, operation.throttle),
      selectedAt,
      Stall.notSelected,
    );
    const demand = continues ? operation.bankDemandWithReuse : operation.bankDemand;
    const held = this.ports.book(demand, selectedAt - this.freeAt);
    const now = hold(operation, selectedAt, selectedAt + held, Stall.dispatchStall);

    if (warp.mask !== ALL_LANES) operation.idleLanes += popcount(~warp.mask);
    operation.charge(Stall.selected, 1);
    warp.tenancy.uncharted++;
    if (this.scheduler.watchesIssues) this.scheduler.issued(warp, now);
    pipeFreeAt[operation.pipe] = now + operation.interval;
    this.freeAt = warp.chargedUntil = now + 1;
    if (operation.isShared) return this.sm.units.execute(warp, operation, now);
    if (warp.mask !== 0)
      this.sm.scoreboard.reserve(warp.slot, operation.results, now + operation.latency, operation.origin);
    this.advance(warp, now + operation.gap, Stall.wait);
  }

  private wake(warp: Warp): void {
    if (warp.rank === NO_RANK) return;
    const at = later(this.pool.readyAt[warp.rank], this.freeAt);
    if (at > this.nextCycle) return;
    this.nextCycle = at;
    this.chosen = NO_RANK;
  }

  private retire(warp: Warp, heldUntil: i32, reason: Stall): void {
    const held = hold(warp.operation, warp.chargedUntil, heldUntil, reason);
    const end = hold(warp.operation, held, warp.drainedAt, Stall.drain);
    if (this.chosen > warp.rank) this.chosen--;
    this.pool.remove(warp);
    this.sm.retire(warp, end);
  }
}
