import { noteShortLived } from '../../garbage';
import type { CountedMbarrier } from './counted';
import { GuessedMbarrier } from './guessed';
import { PhasedMbarrier } from './phased';
import type { Waiter } from './waiter';

const MBARRIERS_BYTES = 2048;

/** A block's mbarriers by address. A launch uses one kind of them, by what its records tell. */
export class BlockMbarriers {
  readonly counted: Map<i32, CountedMbarrier> = new Map<i32, CountedMbarrier>();
  private readonly phased: Map<i32, PhasedMbarrier> = new Map<i32, PhasedMbarrier>();
  private readonly guessed: Map<i32, GuessedMbarrier> = new Map<i32, GuessedMbarrier>();
  /** The longest waiting first. */
  waiters: Waiter[] = [];

  constructor() {
    noteShortLived(MBARRIERS_BYTES);
  }

  countedAt(offset: i32): CountedMbarrier | null {
    return this.counted.has(offset) ? (this.counted.get(offset) as CountedMbarrier) : null;
  }

  phasedAt(offset: i32): PhasedMbarrier {
    if (!this.phased.has(offset)) this.phased.set(offset, new PhasedMbarrier());
    return this.phased.get(offset) as PhasedMbarrier;
  }

  guessedAt(offset: i32): GuessedMbarrier {
    if (!this.guessed.has(offset)) this.guessed.set(offset, new GuessedMbarrier());
    return this.guessed.get(offset) as GuessedMbarrier;
  }
}
