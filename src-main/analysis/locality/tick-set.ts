import { popcount } from '../../trace/bits';

/** A set of whole numbers that counts its members up to any one: a bit for each, and a Fenwick tree over the words. */
export class TickSet {
  private readonly bits: Int32Array;
  /** Node n counts the members in the words from n - (n & -n), up to but not including n. */
  private readonly tree: Int32Array;

  /** For numbers below `capacity`, a multiple of 32. It starts with those below `taken`. */
  constructor(
    readonly capacity: number,
    taken: number,
  ) {
    this.bits = new Int32Array(capacity / 32).fill(-1, 0, taken >> 5);
    this.bits[taken >> 5] = ~(-1 << taken);
    this.tree = new Int32Array(this.bits.length);
    for (let node = 1; node < this.tree.length; node++)
      this.tree[node] = Math.max(0, Math.min(node * 32, taken) - (node - (node & -node)) * 32);
  }

  /** Adds a number that is no member, or removes one that is. */
  flip(tick: number): void {
    const { bits, tree } = this;
    const word = tick >> 5;
    const change = (bits[word] ^= 1 << tick) & (1 << tick) ? 1 : -1;
    for (let node = word + 1; node < tree.length; node += node & -node) tree[node] += change;
  }

  countBelow(tick: number): number {
    const { bits, tree } = this;
    let count = popcount(bits[tick >> 5] & ~(-1 << tick));
    for (let node = tick >> 5; node > 0; node &= node - 1) count += tree[node];
    return count;
  }
}
