import { scatter } from '../hash';
import { TickSet } from './tick-set';

const FIRST_CAPACITY = 1024;
/** Slots of the hash table for each key that fits. */
const SLACK = 2;
/** More ticks make renumbering rarer, and the tree deeper. */
const TICKS_PER_SLOT = 4;
/** A slot is two words, so that a look-up misses the CPU's cache once: key, then tick << 3 | TAKEN | flags. */
const TAKEN = 4;
const TICK_SHIFT = 3;
const STATE_BITS = (1 << TICK_SHIFT) - 1;

/**
 * An LRU stack that tells how deep a key lay, in logarithmic time. Each key holds the tick at which it was last used;
 * its depth is the number of keys with a later tick. When the ticks run out they are numbered anew, so memory follows
 * the number of keys and not of accesses.
 */
export class LruStack {
  size = 0;
  private table = new Int32Array(0);
  private ticks = new TickSet(32, 0);
  private nextTick = 0;

  constructor() {
    this.renumber();
  }

  /** Moves the key to the top, adding to its two bits of flags. Returns how many others were above it, or -1 if it is new. */
  touch(key: number, flags: number): number {
    if (this.nextTick === this.ticks.capacity) this.renumber();
    const { table, ticks } = this;
    const at = this.find(key);
    const state = table[at + 1];
    const last = state >> TICK_SHIFT;
    if (state !== 0 && last === this.nextTick - 1) {
      table[at + 1] |= flags;
      return 0;
    }
    const depth = state === 0 ? -1 : this.size - 1 - ticks.countBelow(last);
    if (state === 0) this.size++;
    else ticks.flip(last);
    table[at] = key;
    table[at + 1] = (this.nextTick << TICK_SHIFT) | TAKEN | (state & STATE_BITS) | flags;
    ticks.flip(this.nextTick++);
    if (this.size * SLACK * 2 > table.length) this.renumber();
    return depth;
  }

  countWith(flag: number): number {
    let count = 0;
    for (let at = 1; at < this.table.length; at += 2) if (this.table[at] & flag) count++;
    return count;
  }

  /** Drops the other keys. */
  retain(isKept: (key: number) => boolean): void {
    const { table } = this;
    for (let at = 0; at < table.length; at += 2) {
      if (table[at + 1] === 0 || isKept(table[at])) continue;
      this.ticks.flip(table[at + 1] >> TICK_SHIFT);
      table[at + 1] = 0;
      this.size--;
    }
    this.renumber();
  }

  /** Closes the gaps between the ticks, and makes room. */
  private renumber(): void {
    const { table: old, ticks } = this;
    const slots = 2 ** Math.ceil(Math.log2(Math.max(this.size + 1, FIRST_CAPACITY) * SLACK));
    const table = (this.table = new Int32Array(slots * 2));
    for (let from = 0; from < old.length; from += 2) {
      const state = old[from + 1];
      if (state === 0) continue;
      const at = this.find(old[from]);
      table[at] = old[from];
      table[at + 1] = (ticks.countBelow(state >> TICK_SHIFT) << TICK_SHIFT) | (state & STATE_BITS);
    }
    this.ticks = new TickSet(slots * TICKS_PER_SLOT, this.size);
    this.nextTick = this.size;
  }

  /** Where the key is, or else where it belongs. */
  private find(key: number): number {
    const { table } = this;
    const mask = table.length - 1;
    let at = (scatter(~key) << 1) & mask;
    while (table[at + 1] !== 0 && table[at] !== key) at = (at + 2) & mask;
    return at;
  }
}
