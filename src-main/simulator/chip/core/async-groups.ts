const DEPTH = 16;
const NO_GROUPS = new StaticArray<i32>(0);

/** A warp's asynchronous copies, or its warpgroup products: committed in groups, and awaited in order. */
export class AsyncGroups {
  /** When everything begun so far is done. */
  doneAt: i32 = 0;
  private committed: i32 = 0;
  private isOpen: boolean = false;
  /** Made on first use, as most kernels have none. */
  private groupDoneAt: StaticArray<i32> = NO_GROUPS;

  clear(): void {
    this.doneAt = this.committed = 0;
    this.isOpen = false;
  }

  add(doneAt: i32): void {
    if (doneAt > this.doneAt) this.doneAt = doneAt;
    this.isOpen = true;
  }

  commit(): void {
    if (this.groupDoneAt === NO_GROUPS) this.groupDoneAt = new StaticArray<i32>(DEPTH);
    this.groupDoneAt[this.committed++ % DEPTH] = this.doneAt;
    this.isOpen = false;
  }

  /** For traces that do not say which product closes a group: the last one before a wait does. */
  commitIfOpen(): void {
    if (this.isOpen) this.commit();
  }

  /** When at most `pending` groups are left. */
  allButDoneAt(pending: i32): i32 {
    const group = this.committed - 1 - pending;
    return group < 0 || pending < 0 || pending >= DEPTH ? 0 : this.groupDoneAt[group % DEPTH];
  }
}
