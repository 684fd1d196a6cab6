import { later, sooner } from '../../cycles';

/**
 * An mbarrier of a trace that has neither arrival counts nor parities. Only the wait for data can be modelled: a warp's
 * nth wait lasts until the nth batch of copies has landed.
 */
export class GuessedMbarrier {
  private readonly landedAt: i32[] = [];
  /** An arrival has come since the last copy, so the next belongs to a new batch. */
  private isBatchClosed: boolean = true;
  /** By warp. */
  private readonly waits: StaticArray<i32> = new StaticArray<i32>(32);

  arrive(): void {
    this.isBatchClosed = true;
  }

  addCopy(landedAt: i32): void {
    const earlier = this.isBatchClosed ? 0 : (this.landedAt.pop() as i32);
    this.landedAt.push(later(earlier, landedAt));
    this.isBatchClosed = false;
  }

  /** When the wait ends. A batch that has not begun holds nothing up. */
  wait(warp: i32): i32 {
    const batch = sooner(this.waits[warp]++, this.landedAt.length - 1);
    return batch < 0 ? 0 : this.landedAt[batch];
  }
}
