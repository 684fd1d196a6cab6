/**
 * Barriers in shared memory. The 64 bits of one are opaque to a kernel; here they are four 16-bit fields, of which
 * the last two are read as one word for the count of bytes in flight.
 */
import { lanesOf, lowestLane } from '../machine/lanes';
import { readWord, type Run, wordsOf, writePredicate, writeWord } from '../machine/ports';
import type { Warp } from '../machine/warp';
import type { Site } from '../program/site';
import { accessing, spaceOf } from './memory-modifiers';
import { type InstructionTable, lanes, type Semantics } from './table';

export const MBARRIER_BYTES = 8;
const PHASE = 1 << 15;
const COUNT = PHASE - 1;

/** Changes the barrier at an index of memory, and starts its next phase if nothing is outstanding. */
export function updateMbarrier({ memory }: Warp, index: number, arrivals: number, bytes: number, leaving = 0): void {
  const { u16, s32 } = memory.views;
  const [expected, pending, inFlight] = [index >> 1, (index >> 1) + 1, (index >> 2) + 1];
  u16[expected] -= leaving;
  u16[pending] -= arrivals;
  s32[inFlight] += bytes;
  if (u16[pending] !== 0 || s32[inFlight] !== 0) return;
  u16[expected] ^= PHASE;
  u16[pending] = u16[expected] & COUNT;
}

const phaseAt = ({ memory }: Warp, index: number): number => memory.views.u16[index >> 1] >> 15;

type LaneAction = (warp: Warp, lane: number, index: number, operand: number) => void;

/** The barrier's address is at `position`, and a count may follow it. */
function eachLane(site: Site, position: number, act: LaneAction): Run {
  const locator = site.locator(site.operand(position), spaceOf(site), 'uses a barrier of', MBARRIER_BYTES);
  const next = site.operands.at(position + 1);
  const count = next ? site.source(next, 'b32') : site.constant(1, 'b32');
  return accessing(locator, (warp, mask) => {
    for (const lane of lanesOf(mask)) act(warp, lane, warp.located[lane], readWord(warp, count, lane));
  });
}

const initialise: LaneAction = ({ memory }, _, index, count) => memory.views.u16.set([count, count, 0, 0], index >> 1);

/** The state that an arrival returns is the barrier's first word, which holds its phase and its pending count. */
function arrive(leaves: boolean): Semantics {
  return (site) => {
    const expectsBytes = site.has('expect_tx');
    const [state] = wordsOf(site.target(site.operand(0), 'b64'));
    site.has('noComplete');
    return eachLane(site, 1, (warp, lane, index, operand) => {
      const arrivals = expectsBytes ? 1 : operand;
      writeWord(warp, state, lane, warp.memory.views.s32[index >> 2]);
      updateMbarrier(warp, index, arrivals, expectsBytes ? operand : 0, leaves ? arrivals : 0);
    });
  };
}

/** Other warps run while it is not yet true, so the trace holds one test and not a loop of them. */
const wait: Semantics = (site) => {
  const shift = site.has('parity') ? 0 : 15;
  const locator = site.locator(site.operand(1), spaceOf(site), 'uses a barrier of', MBARRIER_BYTES);
  const token = site.source(site.operand(2), 'b32');
  const result = site.target(site.operand(0), 'pred');
  function completed(warp: Warp, mask: number): number {
    let done = 0;
    locator.locate(warp, mask);
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      done |= (phaseAt(warp, warp.located[lane]) ^ ((readWord(warp, token, lane) >> shift) & 1)) << lane;
    }
    return done;
  }
  site.gate = { kind: 'wait', timesOut: true, isOpen: (warp, mask) => completed(warp, mask) !== 0 };
  return (warp, mask) => writePredicate(warp, result, mask, completed(warp, mask));
};

export const MBARRIER: InstructionTable = {
  'mbarrier.init.*': (site) => eachLane(site, 0, initialise),
  'mbarrier.inval.*': (site) => eachLane(site, 0, () => {}),
  'mbarrier.expect_tx.*': (site) => eachLane(site, 0, (warp, _, index, bytes) => updateMbarrier(warp, index, 0, bytes)),
  'mbarrier.complete_tx.*': (site) =>
    eachLane(site, 0, (warp, _, index, bytes) => updateMbarrier(warp, index, 0, -bytes)),
  'mbarrier.arrive.*': arrive(false),
  'mbarrier.arrive_drop.*': arrive(true),
  'mbarrier.{test_wait,try_wait}.*': wait,
  'mbarrier.pending_count.b64': lanes('b32 b32', (state) => state >>> 16),
  // Copies have finished by now. Without .noinc, the arrival was added to those expected, so nothing changes.
  'cp.async.mbarrier.arrive.*': (site) => {
    const arrivals = Number(site.has('noinc'));
    return eachLane(site, 0, (warp, _, index) => updateMbarrier(warp, index, arrivals, 0));
  },
};
