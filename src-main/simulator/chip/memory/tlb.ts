import { LINE_BYTES } from '../../../trace/line-numbers';
import * as gpu from '../gpu';

/**
 * An SM's translations of addresses. On a card a miss adds too little latency to measure, as the next level answers
 * it, but it holds up the requests behind it. Entries are replaced in turn.
 */
export class Tlb {
  private readonly pages: StaticArray<i32> = new StaticArray<i32>(gpu.tlb.entries).fill(-1);
  private readonly pageShift: i32 = 31 - clz(gpu.tlb.pageBytes / LINE_BYTES);
  private lastPage: i32 = -1;
  private next: i32 = 0;

  /** Returns the cycles for which a line's request holds up those behind it. */
  translate(line: i32): f64 {
    const page = line >>> this.pageShift;
    if (page === this.lastPage) return 0;
    const pages = this.pages;
    this.lastPage = page;
    for (let at = 0; at < pages.length; at++) if (pages[at] === page) return 0;
    pages[this.next] = page;
    this.next = (this.next + 1) % pages.length;
    return gpu.tlb.missCycles;
  }
}
