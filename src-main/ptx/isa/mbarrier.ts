/** Barriers in shared memory. */
import { lowestLane } from '../../trace/bits';
import { KernelFault } from '../machine/fault';
import { lanesOf } from '../machine/lanes';
import type { Locator } from '../machine/locator';
import { MAX_MBARRIER_COUNT, type Mbarrier, MBARRIER_BYTES } from '../machine/mbarriers';
import { readWord, type Run, wordsOf, writePredicate, writeWord } from '../machine/ports';
import type { Warp } from '../machine/warp';
import type { Site } from '../program/site';
import { spaceOf } from './memory-modifiers';
import { type InstructionTable, lanes, type Semantics } from './table';

export function barrierLocator(site: Site, position: number, space = spaceOf(site)): Locator {
  return site.locator(site.operand(position), space, 'uses a barrier of', MBARRIER_BYTES);
}

/** The barrier that a lane names, or the one at the same place in block number `rank` of the cluster. */
export function barrierOf(warp: Warp, lane: number, locator: Locator, rank?: number): Mbarrier {
  const place = locator.sharedPlace(warp, lane);
  const barrier = warp.block.peers[rank ?? place.rank].mbarriers.at(place.offset);
  if (!barrier) throw new KernelFault('invalid-barrier', warp, lane, 'uses an mbarrier that has not been initialised');
  return barrier;
}

/**
 * Counts one record towards the phase that a barrier is in, and returns the address that the record gives: 0 for
 * the barrier of another block.
 */
export function contribute({ block, recorder }: Warp, barrier: Mbarrier): number {
  if (block.mbarriers.at(barrier.address) !== barrier) return 0;
  if (recorder.isRecording) barrier.contributions++;
  return barrier.address;
}

type LaneAction = (barrier: Mbarrier, operand: number, warp: Warp, lane: number) => void;

/** The barrier's address is at `position`, and a count may follow it. */
function contribution(site: Site, position: number, act: LaneAction): Run {
  const locator = barrierLocator(site, position);
  const next = site.operands.at(position + 1);
  const count = next ? site.source(next, 'b32') : site.constant(1, 'b32');
  return (warp, mask) => {
    const first = barrierOf(warp, lowestLane(mask), locator);
    warp.recorder.notePhase(locator.slot, contribute(warp, first), first.phase, 0);
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      act(rest === mask ? first : barrierOf(warp, lane, locator), readWord(warp, count, lane), warp, lane);
    }
  };
}

const initialise: Semantics = (site) => {
  const locator = barrierLocator(site, 0);
  const counts = site.source(site.operand(1), 'b32');
  return (warp, mask) => {
    locator.record(warp);
    for (const lane of lanesOf(mask)) {
      const count = readWord(warp, counts, lane) >>> 0;
      if (count > MAX_MBARRIER_COUNT)
        throw new KernelFault('invalid-barrier', warp, lane, `gives an mbarrier a count of ${count}, past its 20 bits`);
      const { rank, offset } = locator.sharedPlace(warp, lane);
      warp.block.peers[rank].mbarriers.initialise(offset, count);
    }
  };
};

/** The state that an arrival returns is the pending count, above the phase's parity. */
function arrive(leaves: boolean): Semantics {
  return (site) => {
    const expectsBytes = site.has('expect_tx');
    const [state] = wordsOf(site.target(site.operand(0), 'b64'));
    site.has('noComplete');
    return contribution(site, 1, (barrier, operand, warp, lane) => {
      const arrivals = expectsBytes ? 1 : operand;
      writeWord(warp, state, lane, (barrier.pending << 1) | barrier.parity);
      barrier.update(arrivals, expectsBytes ? operand : 0, leaves ? arrivals : 0);
    });
  };
}

/** Other warps run while it is not yet true, so the trace holds one test and not a loop of them. */
const wait: Semantics = (site) => {
  const locator = barrierLocator(site, 1);
  const token = site.source(site.operand(2), 'b32');
  const result = site.target(site.operand(0), 'pred');
  site.has('parity');
  site.traits.spread = 'as-inputs';
  function completed(warp: Warp, mask: number): number {
    let done = 0;
    let barrier: Mbarrier | undefined;
    for (let rest = mask, last = NaN; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const address = locator.address(warp, lane);
      if (address !== last) barrier = warp.block.mbarriers.at(locator.sharedPlace(warp, lane).offset);
      last = address;
      if (barrier) done |= ((barrier.parity ^ readWord(warp, token, lane)) & 1) << lane;
    }
    return done;
  }
  site.gate = { kind: 'wait', timesOut: true, isOpen: (warp, mask) => completed(warp, mask) !== 0 };
  return (warp, mask) => {
    const done = completed(warp, mask);
    writePredicate(warp, result, mask, done);
    if (done === 0) return warp.recorder.noteFailedPoll(locator.slot);
    const { address, phase, lastContributions } = barrierOf(warp, lowestLane(done), locator);
    warp.recorder.notePhase(locator.slot, address, phase - 1, lastContributions);
  };
};

export const MBARRIER: InstructionTable = {
  'mbarrier.init.*': initialise,
  'mbarrier.inval.*': (site) => {
    const locator = barrierLocator(site, 0);
    return (warp, mask) => {
      locator.record(warp);
      locator.sharedPlace(warp, lowestLane(mask));
    };
  },
  'mbarrier.expect_tx.*': (site) => contribution(site, 0, (barrier, bytes) => barrier.update(0, bytes)),
  'mbarrier.complete_tx.*': (site) => contribution(site, 0, (barrier, bytes) => barrier.update(0, -bytes)),
  'mbarrier.arrive.*': arrive(false),
  'mbarrier.arrive_drop.*': arrive(true),
  'mbarrier.{test_wait,try_wait}.*': wait,
  'mbarrier.pending_count.b64': lanes('b32 b32', (state) => state >>> 1),
  // Copies have finished by now. Without .noinc, the arrival was added to those expected, so nothing changes.
  'cp.async.mbarrier.arrive.*': (site) => {
    const arrivals = Number(site.has('noinc'));
    return contribution(site, 0, (barrier) => barrier.update(arrivals, 0));
  },
};
