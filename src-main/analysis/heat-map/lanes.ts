import { joinAddress, popcount } from '../../trace/bits';
import { ADDRESS_STRIDED } from '../../trace/layout';
import type { RecordCursor } from '../../trace/record-cursor';

/** The addresses of one request. The usual strided form gives its extent without being unpacked. */
export class Lanes {
  count = 0;
  lowest = 0;
  highest = 0;
  private readonly unpacked = new Float64Array(32);
  private isUnpacked = false;

  read(record: RecordCursor): void {
    this.isUnpacked = record.addressForm !== ADDRESS_STRIDED;
    if (this.isUnpacked) return this.readUnpacked(record);
    const { words, addressAt } = record;
    this.count = popcount(record.mask);
    const first = joinAddress(words[addressAt], words[addressAt + 1]);
    const last = first + (this.count - 1) * words[addressAt + 2];
    this.lowest = Math.min(first, last);
    this.highest = Math.max(first, last);
  }

  /** Of the record that was last read: its first `count` entries, by ascending lane. */
  addresses(record: RecordCursor): Float64Array {
    if (!this.isUnpacked) record.addresses(this.unpacked);
    this.isUnpacked = true;
    return this.unpacked;
  }

  private readUnpacked(record: RecordCursor): void {
    const { unpacked } = this;
    this.count = record.addresses(unpacked);
    let lowest = unpacked[0];
    let highest = lowest;
    for (let i = 1; i < this.count; i++) {
      if (unpacked[i] < lowest) lowest = unpacked[i];
      if (unpacked[i] > highest) highest = unpacked[i];
    }
    this.lowest = lowest;
    this.highest = highest;
  }
}
