import { PHASE_BITS } from '../../../../trace/layout';
import { later } from '../../cycles';
import { noteShortLived } from '../../garbage';

/** No warp of a correct program waits for a phase that lies this far back. */
const PHASES_KEPT = 16;
const PHASE_BYTES = 96;

class Phase {
  contributions: i32 = 0;
  endsAt: i32 = 0;
}

const UNTOUCHED = new Phase();

/** An mbarrier of executed PTX, whose records say which phase they belong to, and how many a wait depends on. */
export class PhasedMbarrier {
  private readonly phases: Map<i32, Phase> = new Map<i32, Phase>();

  contribute(number: i32, at: i32): void {
    if (this.phase(number) === UNTOUCHED) {
      this.phases.set(number & PHASE_BITS, new Phase());
      noteShortLived(PHASE_BYTES);
    }
    const phase = this.phase(number);
    phase.contributions++;
    phase.endsAt = later(phase.endsAt, at);
    this.phases.delete((number - PHASES_KEPT) & PHASE_BITS);
  }

  /** Both are of the contributions that have been timed. */
  contributionsTo(number: i32): i32 {
    return this.phase(number).contributions;
  }

  endOf(number: i32): i32 {
    return this.phase(number).endsAt;
  }

  private phase(number: i32): Phase {
    return this.phases.has(number & PHASE_BITS) ? (this.phases.get(number & PHASE_BITS) as Phase) : UNTOUCHED;
  }
}
