import { later } from '../cycles';
import * as gpu from '../gpu';
import { Ring } from '../memory/ring';

/** The warpgroup products that wait for a sub-core's tensor core. Their warps go on meanwhile, until it is full. */
export class ProductQueue {
  /** When the last product ends. */
  freeAt: i32 = 0;
  private readonly ends: Ring = new Ring(gpu.tensor.warpgroupQueue);

  /** When it can take another. */
  get roomAt(): i32 {
    return this.ends.roomAt;
  }

  restartClock(): void {
    this.freeAt = 0;
    this.ends.clear();
  }

  /** Returns when the product ends. */
  add(cycles: i32, now: i32): i32 {
    this.freeAt = later(now, this.freeAt) + cycles;
    this.ends.push(this.freeAt);
    return this.freeAt;
  }
}
