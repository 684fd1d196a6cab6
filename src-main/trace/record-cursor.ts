import { joinAddress, popcount } from './bits';
import {
  ADDRESS_BULK,
  ADDRESS_DELTAS,
  ADDRESS_FORM_BITS,
  ADDRESS_FORM_SHIFT,
  ADDRESS_LISTED,
  ADDRESS_NONE,
  ADDRESS_PATTERN,
  ADDRESS_PHASE,
  addressWords,
  INDEX_SHIFT,
  MASK_EXPLICIT,
  MASK_FORM_BITS,
} from './layout';

export const NO_WORDS = new Int32Array(0);

/** Steps through the records of a run of words. After `step`, the fields describe the current one. */
export class RecordCursor {
  words: Int32Array = NO_WORDS;
  position: i32 = 0;
  end: i32 = 0;
  /** Of the kernel's static table. */
  index: i32 = 0;
  mask: i32 = 0;
  addressForm: i32 = 0;
  /** Where the addresses start in `words`. */
  addressAt: i32 = 0;

  /** The kernel's `patterns`. */
  patterns: i32[][] = [];

  step(): void {
    const words = this.words;
    let at = this.position;
    const head = words[at++];
    const maskForm = head & MASK_FORM_BITS;
    // MASK_FULL is 0 and MASK_EMPTY is 1.
    const mask = maskForm === MASK_EXPLICIT ? words[at++] : maskForm - 1;
    const form = (head >> ADDRESS_FORM_SHIFT) & ADDRESS_FORM_BITS;
    this.index = head >> INDEX_SHIFT;
    this.mask = mask;
    this.addressForm = form;
    this.addressAt = at;
    this.position = at + addressWords(form, mask, words, at);
  }

  /** Writes the active lanes' addresses into `into`, in ascending order of lane, and returns how many there are. */
  addresses(into: Float64Array): i32 {
    const words = this.words;
    const at = this.addressAt;
    const form = this.addressForm;
    if (form === ADDRESS_NONE || form === ADDRESS_BULK || form === ADDRESS_PHASE) return 0;
    const count = popcount(this.mask);
    let address = (into[0] = joinAddress(words[at], words[at + 1]));
    if (form === ADDRESS_LISTED) {
      for (let i = 1; i < count; i++) into[i] = joinAddress(words[at + 2 * i], words[at + 2 * i + 1]);
    } else if (form === ADDRESS_PATTERN) {
      const deltas = this.patterns[words[at + 2]];
      for (let i = 1; i < count; i++) into[i] = address += deltas[i - 1];
    } else {
      const step = form === ADDRESS_DELTAS ? 1 : 0;
      for (let i = 1, next = at + 2; i < count; i++, next += step) into[i] = address += words[next];
    }
    return count;
  }

  /** As `addresses`, but their low words alone. */
  lowWords(into: Int32Array): i32 {
    const words = this.words;
    const at = this.addressAt;
    const form = this.addressForm;
    if (form === ADDRESS_NONE || form === ADDRESS_BULK || form === ADDRESS_PHASE) return 0;
    const count = popcount(this.mask);
    let low = words[at];
    into[0] = low;
    if (form === ADDRESS_LISTED) {
      for (let i = 1; i < count; i++) into[i] = words[at + 2 * i];
    } else if (form === ADDRESS_PATTERN) {
      const deltas = this.patterns[words[at + 2]];
      for (let i = 1; i < count; i++) into[i] = low = (low + deltas[i - 1]) | 0;
    } else {
      const step = form === ADDRESS_DELTAS ? 1 : 0;
      for (let i = 1, next = at + 2; i < count; i++, next += step) into[i] = low = (low + words[next]) | 0;
    }
    return count;
  }
}
