import { Coalescer } from '../../trace/coalescer';
import { popcount } from '../../trace/bits';
import { ADDRESS_BULK, ADDRESS_NONE, ADDRESS_PATTERN, ADDRESS_PHASE, ADDRESS_STRIDED } from '../../trace/layout';
import { type MemoryAccess, sharingOf, spaceOf } from '../../trace/memory-access';
import type { KernelTrace } from '../../trace/model';
import { RecordCursor } from '../../trace/record-cursor';
import { SharedBanks } from '../../trace/shared-banks';
import { InstructionCounts } from './instruction-counts';

/** The whole local window, so that no two offsets meet. */
const LOCAL_LINES = 4 * 1024 * 1024;
const NULL_PAGE_BYTES = 4096;

/** Making one takes longer than packing a tiny kernel does. */
const spareCoalescers: Coalescer[] = [];

/** Counts the instructions and memory requests in one launch's records. */
export class Profiler {
  /** Requests to global memory that start in the first page, where nothing is ever allocated. */
  nullRequests = 0;
  /** Warp instructions by their number of active lanes. */
  readonly activeLanes = new Float64Array(33);
  private readonly counts: InstructionCounts[] = [];
  private readonly record = new RecordCursor();
  private readonly coalescer = spareCoalescers.pop() ?? new Coalescer();
  private banks: SharedBanks | undefined = undefined;
  private readonly addresses = new Float64Array(32);
  private readonly distinctByPattern: number[] = [];

  /** The kernel's tables may still be growing. */
  constructor(private readonly kernel: Pick<KernelTrace, 'header' | 'instructions' | 'patterns'>) {}

  count(words: Int32Array, from: number, to: number): void {
    const { record, counts, activeLanes } = this;
    this.followTable();
    record.words = words;
    record.patterns = this.kernel.patterns;
    for (record.position = from; record.position < to;) {
      record.step();
      const lanes = record.mask === -1 ? 32 : popcount(record.mask);
      const count = counts[record.index];
      activeLanes[lanes]++;
      count.executions++;
      count.lanes += lanes;
      if (record.addressForm !== ADDRESS_NONE && count.access && lanes > 0)
        this.countRequest(count, count.access, lanes);
    }
  }

  /** Ends the counting, and returns the counts by static instruction. */
  finish(): InstructionCounts[] {
    this.followTable();
    if (this.kernel.patterns.length > 0) this.coalescer.forgetPatterns();
    spareCoalescers[0] = this.coalescer;
    return this.counts;
  }

  private followTable(): void {
    const { counts } = this;
    const { instructions } = this.kernel;
    while (counts.length < instructions.length) counts.push(new InstructionCounts(instructions[counts.length]));
  }

  private countRequest(count: InstructionCounts, access: MemoryAccess, lanes: number): void {
    const { record, coalescer } = this;
    if (record.addressForm === ADDRESS_BULK || record.addressForm === ADDRESS_PHASE) return;
    const space = spaceOf(access, record, this.kernel.header);
    count.space = space;
    count.requests++;
    if (space === 'shared') {
      const banks = (this.banks ??= new SharedBanks());
      banks.access(record, access.widthBytes, access.laneMask, sharingOf(access));
      count.wavefronts += banks.wavefronts;
      count.bankConflicts += banks.conflicts;
    } else if (space === 'local') {
      coalescer.coalesceLocal(record, access.widthBytes, -1, LOCAL_LINES);
      count.sectors += coalescer.sectorCount;
      count.usedBytes += lanes * access.widthBytes;
    } else {
      coalescer.coalesceGlobal(record, access.widthBytes);
      if (this.isNull(access)) this.nullRequests++;
      count.globalRequests++;
      count.globalSectors += coalescer.sectorCount;
      count.sectors += coalescer.sectorCount;
      count.usedBytes += this.distinctBytes(lanes, access.widthBytes);
    }
  }

  /** A copy that only fills with zeros may have any address, and a generic one may be of a window that is not known. */
  private isNull(access: MemoryAccess): boolean {
    const { words, addressAt, index } = this.record;
    if (words[addressAt + 1] !== 0 || words[addressAt] >>> 0 >= NULL_PAGE_BYTES) return false;
    return access.space === 'global' && !this.counts[index].instruction.opcode.startsWith('LDGSTS');
  }

  private distinctBytes(lanes: number, widthBytes: number): number {
    const { words, addressAt, addressForm } = this.record;
    if (addressForm === ADDRESS_STRIDED)
      return (lanes - 1) * Math.min(Math.abs(words[addressAt + 2]), widthBytes) + widthBytes;
    if (addressForm !== ADDRESS_PATTERN) return this.distinctAddresses() * widthBytes;
    return (this.distinctByPattern[words[addressAt + 2]] ??= this.distinctAddresses()) * widthBytes;
  }

  private distinctAddresses(): number {
    const { addresses } = this;
    const count = this.record.addresses(addresses);
    let distinct = 0;
    let highest = -1;
    for (let i = 0; i < count; i++) {
      const address = addresses[i];
      let earlier = address > highest ? -1 : i - 1;
      while (earlier >= 0 && addresses[earlier] !== address) earlier--;
      if (earlier < 0) distinct++;
      if (address > highest) highest = address;
    }
    return distinct;
  }
}
