const SLOT_WORDS = 4;
const SLOT_BYTES = 16;
const HOST_LINE_BYTES = 64;

/** The room for one line of a cache. It is no object of its own, but a view of four words of `Slots`. */
export class Slot {
  /** The line's number plus 1, so that 0 is empty. */
  tag: i32 = 0;
  /** Its sectors (valid, dirty, being filled) and how long the fill takes, and then when that ends. */
  state: i32 = 0;
  filledAt: i32 = 0;
  /** For a built-in replacement policy. */
  stamp: i32 = 0;
}

/** A cache's slots, side by side. All that a lookup needs then comes into the host's cache at once. */
export class Slots {
  private readonly storage: StaticArray<i32>;
  private readonly start: usize;

  constructor(readonly count: i32) {
    const storage = new StaticArray<i32>(count * SLOT_WORDS + HOST_LINE_BYTES);
    this.storage = storage;
    this.start = (changetype<usize>(storage) + HOST_LINE_BYTES - 1) & -HOST_LINE_BYTES;
  }

  at(number: i32): Slot {
    return changetype<Slot>(this.start + number * SLOT_BYTES);
  }

  clear(): void {
    this.storage.fill(0);
  }
}

/** The first few slots to which something has happened. Undoing that is then far less work than visiting all. */
export class SlotList {
  count: i32 = 0;
  readonly slots: StaticArray<i32>;

  constructor(capacity: i32) {
    this.slots = new StaticArray<i32>(capacity);
  }

  get isComplete(): boolean {
    return this.count < this.slots.length;
  }

  add(slot: i32): void {
    if (this.isComplete) this.slots[this.count++] = slot;
  }
}
