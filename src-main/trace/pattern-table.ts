const SLOTS = 4096;
const MAX_PATTERNS = 2048;
/** Fewer deltas than this take no more room in the record itself than a reference would save. */
const MIN_DELTAS = 4;

/** Numbers the sequences of address deltas that recur. One that is seen only once, as in a gather, gets no number. */
export class PatternTable {
  readonly patterns: number[][] = [];
  /** By hash: the hash last seen there, and its pattern's number plus one once it has come twice. */
  private hashes = new Int32Array(0);
  private numbers = new Int32Array(0);

  /** The pattern's number, or -1. */
  find(deltas: Int32Array, count: number): number {
    if (count < MIN_DELTAS) return -1;
    if (this.hashes.length === 0) [this.hashes, this.numbers] = [new Int32Array(SLOTS), new Int32Array(SLOTS)];
    let hash = count;
    for (let j = 0; j < count; j++) hash = (Math.imul(hash, 0x01000193) + deltas[j]) | 0;
    const slot = Math.imul(hash, 0x9e3779b1) >>> 20;
    const known = this.numbers[slot] - 1;
    if (known >= 0) return this.matches(known, deltas, count) ? known : -1;
    if (this.hashes[slot] !== hash || this.patterns.length === MAX_PATTERNS) {
      this.hashes[slot] = hash;
      return -1;
    }
    this.numbers[slot] = this.patterns.push([...deltas.subarray(0, count)]);
    return this.patterns.length - 1;
  }

  private matches(pattern: number, deltas: Int32Array, count: number): boolean {
    const known = this.patterns[pattern];
    if (known.length !== count) return false;
    for (let j = 0; j < count; j++) if (known[j] !== deltas[j]) return false;
    return true;
  }
}
