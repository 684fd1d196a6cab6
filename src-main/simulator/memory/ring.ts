/** A queue of bounded depth, seen through the times at which its entries leave. */
export class Ring {
  private readonly leaveAt: Int32Array;
  private next = 0;

  constructor(depth: number) {
    this.leaveAt = new Int32Array(depth);
  }

  /** When there is room for one more. */
  get roomAt(): number {
    return this.leaveAt[this.next];
  }

  push(leaveAt: number): void {
    this.leaveAt[this.next] = leaveAt;
    this.next = this.next + 1 === this.leaveAt.length ? 0 : this.next + 1;
  }

  clear(): void {
    this.leaveAt.fill(0);
  }
}
