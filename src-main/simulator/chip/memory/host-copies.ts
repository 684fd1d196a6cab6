import { lowWord } from '../../../trace/bits';
import { LINE_BYTES } from '../../../trace/line-numbers';
import { noteShortLived } from '../garbage';
import * as gpu from '../gpu';
import { numbers } from './request';

class Range {
  constructor(
    public from: f64,
    readonly until: f64,
  ) {}
}

const RANGE_BYTES = 48;
/** Copies that end further back than this many times L2's size have left nothing in it, whatever the set. */
const REMEMBERED_SIZES = 2;

/**
 * What copies from the host leave in L2. Following one line by line costs time with its size, so that is put off until
 * a launch could see it, and a copy that replaces all of L2 is only noted.
 */
export class HostCopies {
  /** The oldest first. Those before `firstWaiting` are done with. */
  private waiting: Range[] = [];
  private firstWaiting: i32 = 0;
  private waitingBytes: f64 = 0;
  /** The end of the latest copy that was as large as L2. Lines that come into L2 push its start out. */
  private floodFrom: f64 = 0;
  private floodUntil: f64 = 0;

  get hasFlood(): boolean {
    return this.floodFrom < this.floodUntil;
  }

  get hasWaitingLines(): boolean {
    return this.firstWaiting < this.waiting.length;
  }

  /** Returns whether the copy replaces all that L2 held. */
  add(address: f64, bytes: f64): boolean {
    if (bytes >= gpu.l2.sizeBytes) {
      this.clear();
      this.floodUntil = address + bytes;
      this.floodFrom = this.floodUntil - gpu.l2.sizeBytes;
      return true;
    }
    if (address + bytes <= address) return false;
    this.waiting.push(new Range(address, address + bytes));
    this.waitingBytes += bytes;
    noteShortLived(RANGE_BYTES);
    while (this.waitingBytes - this.oldestBytes >= gpu.l2.sizeBytes * REMEMBERED_SIZES) {
      this.waitingBytes -= this.oldestBytes;
      this.firstWaiting++;
    }
    return false;
  }

  clear(): void {
    this.forgetWaiting();
    this.floodFrom = this.floodUntil = 0;
  }

  /** Takes the next line of the copies that were put off. All must be taken before another is added. */
  nextWaitingLine(): i32 {
    const range = this.waiting[this.firstWaiting];
    const address = range.from;
    range.from += LINE_BYTES - (lowWord(address) & (LINE_BYTES - 1));
    const hasEnded = range.from >= range.until || range.from === address;
    if (hasEnded && ++this.firstWaiting === this.waiting.length) this.forgetWaiting();
    return numbers.lineAt(address);
  }

  /** A line is about to be put into L2. Returns whether the large copy had left it there, and if not, makes room. */
  claim(line: i32, isHome: boolean): boolean {
    const address = numbers.addressOf(line);
    if (isHome && address >= this.floodFrom && address < this.floodUntil) return true;
    this.floodFrom += LINE_BYTES;
    return false;
  }

  private get oldestBytes(): f64 {
    return this.waiting[this.firstWaiting].until - this.waiting[this.firstWaiting].from;
  }

  private forgetWaiting(): void {
    this.waiting.length = this.firstWaiting = 0;
    this.waitingBytes = 0;
  }
}
