/** Times mbarriers. Functions take the warp at its record, and the cycle at which the record takes effect. */
import { lowWord } from '../../../../trace/bits';
import { ADDRESS_BULK, ADDRESS_NONE, ADDRESS_PHASE, addressOfPhased, phaseOfPhased } from '../../../../trace/layout';
import { NO_PARITY, Stall } from '../../../codes';
import { later } from '../../cycles';
import * as dispatcher from '../../dispatcher';
import * as gpu from '../../gpu';
import type { Operation } from '../../operation';
import type { Block } from '../block';
import type { Warp } from '../warp';
import type { BlockMbarriers } from './block-mbarriers';
import { CountedMbarrier } from './counted';
import { skipRepeatedPolls } from './polls';
import { CountedWaiter, NOT_YET, PhasedWaiter, Waiter } from './waiter';

/**
 * Above these bits is a block's rank in its cluster. A cluster's blocks run the same code, so what a traced block sends
 * to another's mbarrier stands in for what it is sent.
 */
const OFFSET_BITS = 0xffffff;

/** Each active lane may name another mbarrier. */
const addresses = new Float64Array(32);

function offsetOf(warp: Warp): i32 {
  return warp.addressForm === ADDRESS_NONE ? 0 : warp.words[warp.addressAt] & OFFSET_BITS;
}

export function initialise(warp: Warp, operation: Operation): void {
  if (operation.phaseArrivals === 0) return;
  for (let i = 0, count = warp.addresses(addresses); i < count; i++)
    warp.block.mbarriers.counted.set(lowWord(addresses[i]) & OFFSET_BITS, new CountedMbarrier(operation.phaseArrivals));
}

export function arrive(warp: Warp, operation: Operation, at: i32): void {
  const mbarriers = warp.block.mbarriers;
  const offset = (warp.mbarrier = offsetOf(warp));
  if (warp.addressForm === ADDRESS_PHASE) mbarriers.phasedAt(offset).contribute(warp.words[warp.addressAt + 1], at);
  else if (!mbarriers.counted.has(offset)) mbarriers.guessedAt(offset).arrive();
  else {
    for (let i = 0, count = warp.addresses(addresses); i < count; i++) {
      const counted = mbarriers.countedAt(lowWord(addresses[i]) & OFFSET_BITS);
      if (counted) counted.update(operation.arrivals, operation.expectedBytes, at);
    }
  }
  wakeWaiters(mbarriers);
}

/** For a bulk copy into shared memory. */
export function copyLands(warp: Warp, operation: Operation, at: i32): void {
  const mbarriers = warp.block.mbarriers;
  if (warp.addressForm !== ADDRESS_BULK) return mbarriers.guessedAt(warp.mbarrier).addCopy(at);
  const word = warp.words[warp.addressAt];
  const counted = mbarriers.countedAt(word & OFFSET_BITS);
  const bytes = (warp.words[warp.addressAt + 1] + operation.outsideBytes) * operation.receivers;
  if (word < 0) mbarriers.phasedAt(addressOfPhased(word)).contribute(phaseOfPhased(word), at);
  else if (counted) counted.update(0, -bytes, at);
  else mbarriers.guessedAt(word & OFFSET_BITS).addCopy(at);
  wakeWaiters(mbarriers);
}

/** Parks the warp, and resumes it once its phase has ended. */
export function wait(warp: Warp, operation: Operation, at: i32): void {
  const waiter = waiterOf(warp, operation);
  waiter.look();
  warp.subCore.park(warp);
  warp.pollEndsAt = at + gpu.mbarrier.latency;
  if (waiter.endsAt === NOT_YET) warp.block.mbarriers.waiters.push(waiter);
  else resume(warp, waiter.endsAt);
}

/**
 * Frees the longest waiter of a block whose warps are all parked. What it awaits was skipped by sampling, or is missing
 * from a trace; only then is the instruction reported.
 */
export function breakDeadlock(block: Block, now: i32): void {
  const waiter = block.mbarriers.waiters.shift() as Waiter;
  if (waiter.giveUp() && !block.hasGap) dispatcher.barrierStuck(block, waiter.warp.operation.index);
  resume(waiter.warp, now);
  wakeWaiters(block.mbarriers);
}

function wakeWaiters(mbarriers: BlockMbarriers): void {
  const waiters = mbarriers.waiters;
  for (let i = 0; i < waiters.length; i++) waiters[i].look();
  if (waiters.every((waiter) => waiter.endsAt === NOT_YET)) return;
  mbarriers.waiters = waiters.filter((waiter) => waiter.endsAt === NOT_YET);
  for (let i = 0; i < waiters.length; i++)
    if (waiters[i].endsAt !== NOT_YET) resume(waiters[i].warp, waiters[i].endsAt);
}

function resume(warp: Warp, phaseEnd: i32): void {
  warp.subCore.resume(warp, later(warp.pollEndsAt, phaseEnd + gpu.mbarrier.wakeLatency), Stall.longScoreboard);
}

function waiterOf(warp: Warp, operation: Operation): Waiter {
  const mbarriers = warp.block.mbarriers;
  const offset = offsetOf(warp);
  const at = warp.addressAt;
  if (warp.addressForm === ADDRESS_PHASE)
    return new PhasedWaiter(warp, mbarriers.phasedAt(offset), warp.words[at + 1], warp.words[at + 2]);
  // A test that is not repeated may have failed, and the warp gone on with other work.
  if (!skipRepeatedPolls(warp) && operation.onlyTests) return new Waiter(warp, 0);
  const counted = mbarriers.countedAt(offset);
  if (counted && operation.parity !== NO_PARITY) return new CountedWaiter(warp, counted, operation.parity);
  return new Waiter(warp, mbarriers.guessedAt(offset).wait(warp.number));
}
