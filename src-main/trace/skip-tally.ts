import { popcount } from './bits';
import type { InstructionTally } from './block-source';
import {
  addressWords,
  ADDRESS_FORM_BITS,
  ADDRESS_FORM_SHIFT,
  INDEX_SHIFT,
  MASK_EXPLICIT,
  MASK_FORM_BITS,
} from './layout';

const LANES = 32;
/** The bits of a record's head that are 0 where all lanes run it, and it has no address. */
const FORM_BITS = (1 << INDEX_SHIFT) - 1;

/** Counts the records of a packed trace that are skipped. */
export class SkipTally {
  instructions = 0;
  /** For each static instruction, its executions and then the lanes that took no part in them. */
  counts = new Float64Array(0);

  /** For a table that has grown to this length. */
  fit(length: number): void {
    if (this.counts.length >= 2 * length) return;
    const larger = new Float64Array(2 * length);
    larger.set(this.counts);
    this.counts = larger;
  }

  addRecord(index: number, mask: number): void {
    this.counts[2 * index]++;
    if (mask !== -1) this.counts[2 * index + 1] += popcount(~mask);
    this.instructions++;
  }

  /** Most of a long trace goes through this loop alone, so it reads the records with no cursor. */
  addWords(words: Int32Array, from: number, to: number): void {
    const { counts } = this;
    let records = 0;
    for (let at = from; at < to; records++) {
      const head = words[at++];
      const row = 2 * (head >> INDEX_SHIFT);
      counts[row]++;
      if ((head & FORM_BITS) === 0) continue;
      const mask = (head & MASK_FORM_BITS) === MASK_EXPLICIT ? words[at++] : (head & MASK_FORM_BITS) - 1;
      if (mask !== -1) counts[row + 1] += popcount(~mask);
      at += addressWords((head >> ADDRESS_FORM_SHIFT) & ADDRESS_FORM_BITS, mask, words, at);
    }
    this.instructions += records;
  }

  /** Takes the `counts` of another tally of the same kernel. */
  addCounts(counts: Float64Array): void {
    for (let at = 0; at < counts.length; at += 2) {
      this.counts[at] += counts[at];
      this.counts[at + 1] += counts[at + 1];
      this.instructions += counts[at];
    }
  }

  totals(): InstructionTally {
    const executions = Float64Array.from({ length: this.counts.length / 2 }, (_, index) => this.counts[2 * index]);
    return { executions, lanes: executions.map((count, index) => LANES * count - this.counts[2 * index + 1]) };
  }
}
