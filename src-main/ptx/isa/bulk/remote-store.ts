/** `st.async` and `red.async`: an access to another block's shared memory that reports its bytes to an mbarrier there. */
import { lowestLane } from '../../../trace/bits';
import { lanesOf } from '../../machine/lanes';
import type { Run } from '../../machine/ports';
import type { Inline } from '../../program/lane-code';
import { atomic } from '../atomic';
import { store } from '../load-store';
import { barrierLocator, barrierOf, contribute } from '../mbarrier';
import type { Site } from '../../program/site';
import type { InstructionTable, Semantics } from '../table';

function reporting(accessOf: (site: Site) => Inline, opcode: string): Semantics {
  return (site) => {
    if (!site.has('mbarrier::complete_tx::bytes')) site.fail('it needs an mbarrier');
    const access = accessOf(site);
    const [
      {
        locator: { bytes, space },
      },
    ] = site.usage.accesses;
    const locator = barrierLocator(site, 2, space);
    const report: Run = (warp, mask) => {
      const first = barrierOf(warp, lowestLane(mask), locator);
      warp.recorder.notePhase(locator.slot, contribute(warp, first), first.phase, 0);
      for (const lane of lanesOf(mask)) barrierOf(warp, lane, locator).update(0, -bytes);
    };
    site.traits.readsLate = true;
    site.usage.opcodes = [opcode, 'SYNCS.ARRIVE.TRANS64.RED.A0TR'];
    return {
      emit(code) {
        access.emit(code);
        site.callBack(code, report);
      },
    };
  };
}

export const REMOTE_STORE: InstructionTable = {
  'st.async.*': reporting(store, 'STS'),
  'red.async.*': reporting(atomic, 'ATOMS'),
};
