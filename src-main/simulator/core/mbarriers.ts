import { entryOf } from '../../../src-shared/collections';
import type { Warp } from './warp';

/** A polling loop is a few instructions long. A wait that comes later than this is for the next phase. */
const POLL_WORDS = 12;

class Mbarrier {
  /** For each phase, when its bulk copies have landed. */
  readonly landedAt: number[] = [];
  /** An arrival has come since the last copy, so the next belongs to a new phase. */
  isPhaseClosed = true;
  /** For each warp: the phase that it last waited for, and where in its trace it did. */
  readonly waits = new Map<number, { phase: number; position: number }>();
}

/**
 * A block's mbarriers, by address. Traces have neither arrival counts nor parities, so only the wait for data is
 * modelled: a warp's nth wait on an mbarrier lasts until the nth batch of copies that report to it has landed.
 */
export class Mbarriers {
  private readonly byAddress = new Map<number, Mbarrier>();

  arrive(address: number): void {
    this.at(address).isPhaseClosed = true;
  }

  addCopy(address: number, landedAt: number): void {
    const mbarrier = this.at(address);
    const earlier = mbarrier.isPhaseClosed ? 0 : (mbarrier.landedAt.pop() ?? 0);
    mbarrier.landedAt.push(Math.max(earlier, landedAt));
    mbarrier.isPhaseClosed = false;
  }

  /** When the wait ends. A phase that has not begun holds nothing up. */
  wait(address: number, { slot, position }: Warp): number {
    const { landedAt, waits } = this.at(address);
    const last = entryOf(waits, slot, () => ({ phase: -1, position: Infinity }));
    if (Math.abs(position - last.position) > POLL_WORDS) last.phase++;
    last.position = position;
    return landedAt[Math.min(last.phase, landedAt.length - 1)] ?? 0;
  }

  private at(address: number): Mbarrier {
    return entryOf(this.byAddress, address, () => new Mbarrier());
  }
}
