import { scatter } from '../hash';

const FIRST_CAPACITY = 1024;
/** Slots of the hash table for each key that fits. */
const SLACK = 2;
/** More ticks make renumbering rarer, and the tree deeper. */
const TICKS_PER_SLOT = 2;

/**
 * An LRU stack that tells how deep a key lay, in logarithmic time. Each key holds the tick at which it was last used;
 * its depth is the number of keys with a later tick, which a Fenwick tree counts. When the ticks run out they are
 * numbered anew, so memory follows the number of keys and not of accesses.
 */
export class LruStack {
  size = 0;
  private keys = new Int32Array(0);
  /** By slot: the key's tick, from 1; 0 marks an empty slot. */
  private ticks = new Int32Array(0);
  private flags = new Uint8Array(0);
  private tree = new Int32Array(0);
  private now = 0;

  constructor() {
    this.retain(() => true);
  }

  /** Moves the key to the top, adding to its flags. Returns how many others were above it, or -1 if it is new. */
  touch(key: number, flags: number): number {
    if (this.now === this.tree.length - 1) this.retain(() => true);
    const slot = this.slotOf(key);
    const last = this.ticks[slot];
    this.flags[slot] |= flags;
    if (last !== 0 && last === this.now) return 0;
    const depth = last === 0 ? -1 : this.size - this.countUpTo(last);
    if (last === 0) this.size++;
    else this.add(last, -1);
    this.keys[slot] = key;
    this.add((this.ticks[slot] = ++this.now), 1);
    if (this.size * SLACK > this.ticks.length) this.retain(() => true);
    return depth;
  }

  countWith(flag: number): number {
    return this.flags.reduce((count, flags) => count + (flags & flag ? 1 : 0), 0);
  }

  /** Drops the other keys, numbers the ticks anew and makes room. */
  retain(isKept: (key: number) => boolean): void {
    const { keys, ticks, flags } = this;
    const slotByTick = new Int32Array(this.now + 1).fill(-1);
    this.size = this.now = 0;
    for (let slot = 0; slot < ticks.length; slot++) {
      if (ticks[slot] === 0 || !isKept(keys[slot])) continue;
      slotByTick[ticks[slot]] = slot;
      this.size++;
    }
    const slots = 2 ** Math.ceil(Math.log2(Math.max(this.size + 1, FIRST_CAPACITY) * SLACK));
    this.keys = new Int32Array(slots);
    this.ticks = new Int32Array(slots);
    this.flags = new Uint8Array(slots);
    for (const old of slotByTick) {
      if (old < 0) continue;
      const slot = this.slotOf(keys[old]);
      this.keys[slot] = keys[old];
      this.ticks[slot] = ++this.now;
      this.flags[slot] = flags[old];
    }
    // Node n of the tree counts the ticks after n - (n & -n), up to n; ticks 1 to `size` are now taken.
    this.tree = new Int32Array(slots * TICKS_PER_SLOT);
    for (let node = 1; node < this.tree.length; node++)
      this.tree[node] = Math.max(0, Math.min(node, this.size) - (node - (node & -node)));
  }

  private slotOf(key: number): number {
    const { keys, ticks } = this;
    const mask = keys.length - 1;
    let slot = scatter(~key) & mask;
    while (ticks[slot] !== 0 && keys[slot] !== key) slot = (slot + 1) & mask;
    return slot;
  }

  private add(tick: number, amount: number): void {
    const { tree } = this;
    for (let node = tick; node < tree.length; node += node & -node) tree[node] += amount;
  }

  private countUpTo(tick: number): number {
    const { tree } = this;
    let count = 0;
    for (let node = tick; node > 0; node &= node - 1) count += tree[node];
    return count;
  }
}
