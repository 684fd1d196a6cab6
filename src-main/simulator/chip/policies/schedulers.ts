import { WARP_FIELDS, WarpField } from '../../codes';
import { NEVER } from '../../time';
import type { Warp } from '../core/warp';
import { NO_RANK, type WarpPool } from '../core/warp-pool';
import * as gpu from '../gpu';
import * as plugins from '../plugins';

export abstract class Scheduler {
  /** Stay on the last warp for as long as it is ready, without asking `pick`. */
  isGreedy: boolean = false;
  watchesIssues: boolean = false;

  /** The rank of one of the warps that can issue first, at `now` or later. `NO_RANK` if all are parked. */
  abstract pick(pool: WarpPool, now: i32): i32;

  issued(_warp: Warp, _cycle: i32): void {}
}

enum Order {
  oldest,
  youngest,
  /** From the warp after the one that issued last. */
  inTurn,
}

/** Takes the first ready warp in an order. */
class InOrder extends Scheduler {
  constructor(
    private readonly order: Order,
    isGreedy: boolean,
  ) {
    super();
    this.isGreedy = isGreedy;
  }

  pick(pool: WarpPool, now: i32): i32 {
    if (this.order === Order.youngest) return pool.youngestReady(now);
    return pool.firstReadyFrom(this.order === Order.oldest ? 0 : pool.last + 1, now);
  }
}

/** The warps that a plug-in is shown, and their ranks. */
const shown = new StaticArray<f64>(gpu.sm.maxWarps * WARP_FIELDS);
const shownRanks = new StaticArray<i32>(gpu.sm.maxWarps);

function show(warp: Warp, position: i32): void {
  const at = position * WARP_FIELDS;
  shown[at + WarpField.slot] = warp.slot;
  shown[at + WarpField.block] = warp.block.number;
  shown[at + WarpField.warp] = warp.number;
  shown[at + WarpField.pc] = warp.operation.pc;
  shown[at + WarpField.pipe] = warp.operation.pipe;
}

class PluginScheduler extends Scheduler {
  constructor(private readonly policy: i32) {
    super();
    this.isGreedy = plugins.isGreedy(policy);
    this.watchesIssues = plugins.watchesIssues(policy);
  }

  pick(pool: WarpPool, now: i32): i32 {
    const oldest = pool.firstReadyFrom(0, now);
    const cycle = pool.issueCycle(oldest, now);
    if (cycle === NEVER) return NO_RANK;
    let count = 0;
    let afterLast = 0;
    for (let rank = oldest; rank < pool.count; rank++) {
      if (pool.issueCycle(rank, now) > cycle) continue;
      if (rank <= pool.last) afterLast++;
      show(pool.warps[rank], count);
      shownRanks[count++] = rank;
    }
    return shownRanks[plugins.pick(this.policy, shown, count, afterLast, cycle)];
  }

  override issued(warp: Warp, cycle: i32): void {
    show(warp, 0);
    plugins.issued(this.policy, shown, cycle);
  }
}

export function newScheduler(): Scheduler {
  const key = 'sm.scheduler';
  if (plugins.isChosen(key, 'gty')) return new InOrder(Order.youngest, true);
  if (plugins.isChosen(key, 'gto')) return new InOrder(Order.oldest, true);
  if (plugins.isChosen(key, 'grr')) return new InOrder(Order.inTurn, true);
  if (plugins.isChosen(key, 'lrr')) return new InOrder(Order.inTurn, false);
  if (plugins.isChosen(key, 'oldest')) return new InOrder(Order.oldest, false);
  return new PluginScheduler(plugins.makePolicy(key, 0));
}
