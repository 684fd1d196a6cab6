/** A queue of bounded depth, seen through the times at which its entries leave. */
export class Ring {
  private readonly leaveAt: StaticArray<i32>;
  private next: i32 = 0;

  constructor(depth: i32) {
    this.leaveAt = new StaticArray<i32>(depth);
  }

  /** When there is room for one more. */
  get roomAt(): i32 {
    return this.leaveAt[this.next];
  }

  push(leaveAt: i32): void {
    this.leaveAt[this.next] = leaveAt;
    this.next = this.next + 1 === this.leaveAt.length ? 0 : this.next + 1;
  }

  clear(): void {
    this.leaveAt.fill(0);
  }
}
