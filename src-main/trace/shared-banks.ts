import { imul, lowestLane, popcount } from './bits';
import { ADDRESS_PATTERN, ADDRESS_STRIDED } from './layout';
import type { RecordCursor } from './record-cursor';

const BANKS = 32;
const PASS_BYTES = 4 * BANKS;
const MEMO_SLOTS = 1024;
const MEMO_WORDS = 6;

/** What lanes can have in common. */
export enum Sharing {
  /** Atomics take turns even at one word. */
  none,
  /** Lanes on one word share it. */
  words,
  /** Besides, a wide load whose neighbouring lanes read the same needs half as many groups. */
  pairs,
}

/**
 * Counts the passes (wavefronts) that a warp's access takes through the 32 four-byte banks of shared memory. Wide
 * accesses go in groups of 16 or 8 lanes.
 */
export class SharedBanks {
  wavefronts: i32 = 0;
  /** Wavefronts beyond one for each group. */
  conflicts: i32 = 0;
  private readonly addresses: Int32Array = new Int32Array(32);
  private readonly wordOfLane: Int32Array = new Int32Array(32);
  private readonly depth: Int32Array = new Int32Array(BANKS);
  /** Results for one kernel's strides and patterns. Moving the base by whole words only rotates the banks. */
  private readonly memo: Int32Array = new Int32Array(MEMO_SLOTS * MEMO_WORDS);

  /** Only the lanes of `laneMask`, which are the first ones, give addresses. */
  access(record: RecordCursor, widthBytes: i32, laneMask: i32, sharing: Sharing): void {
    const form = record.addressForm;
    if (form !== ADDRESS_STRIDED && form !== ADDRESS_PATTERN) return this.count(record, widthBytes, laneMask, sharing);
    const memo = this.memo;
    const mask = record.mask;
    const shape = record.words[record.addressAt + 2];
    const offset = record.words[record.addressAt] & 3;
    const key = offset | (form << 2) | (sharing << 5) | (widthBytes << 8) | (popcount(laneMask) << 16);
    const slot = (imul(imul(shape, 0x85ebca6b) ^ key ^ mask, 0x9e3779b1) >>> 22) * MEMO_WORDS;
    if (memo[slot] !== key || memo[slot + 1] !== shape || memo[slot + 2] !== mask) {
      this.count(record, widthBytes, laneMask, sharing);
      memo[slot] = key;
      memo[slot + 1] = shape;
      memo[slot + 2] = mask;
      memo[slot + 3] = this.wavefronts;
      memo[slot + 4] = this.conflicts;
    }
    this.wavefronts = memo[slot + 3];
    this.conflicts = memo[slot + 4];
  }

  /** Patterns are numbered anew in each kernel. */
  forgetPatterns(): void {
    this.memo.fill(0);
  }

  private count(record: RecordCursor, widthBytes: i32, laneMask: i32, sharing: Sharing): void {
    record.lowWords(this.addresses);
    const mask = record.mask & laneMask;
    let groupLanes = 32;
    while (groupLanes * widthBytes > PASS_BYTES) groupLanes >>= 1;
    if (sharing === Sharing.pairs && groupLanes < 32 && this.lanesPair(mask)) groupLanes *= 2;
    this.wavefronts = this.conflicts = 0;
    for (let lane = 0, first = 0; lane < 32; lane += groupLanes) {
      const end = first + popcount((mask >>> lane) << (32 - groupLanes));
      const passes = this.passes(first, end, sharing !== Sharing.none);
      this.wavefronts += passes;
      if (passes > 1) this.conflicts += passes - 1;
      first = end;
    }
  }

  private lanesPair(mask: i32): boolean {
    for (let i = 0, rest = mask; rest !== 0; i++, rest &= rest - 1)
      this.wordOfLane[lowestLane(rest)] = this.addresses[i] >>> 2;
    return this.lanesMatch(mask, 1) || this.lanesMatch(mask, 2);
  }

  /** Whether every active lane reads what the lane `distance` away does. */
  private lanesMatch(mask: i32, distance: i32): boolean {
    for (let lane = 0; lane < 32; lane++) {
      const other = lane ^ distance;
      if ((mask >>> lane) & (mask >>> other) & 1 && this.wordOfLane[lane] !== this.wordOfLane[other]) return false;
    }
    return true;
  }

  /**
   * Of a group's positions in `addresses`. Wide accesses are aligned, so two of them meet in all their banks or in none:
   * the first word decides.
   */
  private passes(first: i32, end: i32, broadcasts: boolean): i32 {
    const addresses = this.addresses;
    const depth = this.depth;
    for (let bank = 0; bank < BANKS; bank++) depth[bank] = 0;
    // A bit for each depth that a bank has reached, which spares a comparison that cannot be foreseen.
    let depths = 0;
    for (let at = first; at < end; at++) {
      const word = addresses[at] >>> 2;
      const bank = word & (BANKS - 1);
      let earlier = broadcasts && depth[bank] > 0 ? at - 1 : -1;
      while (earlier >= first && addresses[earlier] >>> 2 !== word) earlier--;
      if (earlier >= first) continue;
      depths |= 1 << depth[bank];
      depth[bank]++;
    }
    return popcount(depths);
  }
}
