import { LINE_BYTES } from '../../../trace/line-numbers';
import { later, sooner } from '../cycles';
import { scramble } from '../policies/address-mapping';
import type { Replacement } from '../policies/replacement';
import type { MemoryRequest } from './request';
import { SlotList, type Slots } from './slots';

export const MISS = -1;

const VALID = 15;
const DIRTY_SHIFT = 4;
const FILLING_SHIFT = 8;
const DURATION_SHIFT = 12;
const SECTOR_STATES = (1 << DURATION_SHIFT) - 1;
const MAX_DURATION = 0x3ffff;
const LISTED_SLOTS = 8192;
const MAX_GROUP_SETS = 16;

/** How many lines a cache holds: whole sets, and at least one. */
export function slotsOf(bytes: f64, ways: i32): i32 {
  return ways * max(1, i32(bytes / LINE_BYTES / ways));
}

/**
 * Tags of a set-associative cache of 128-byte lines with four sectors each. A sector counts as present from the
 * moment it is asked for, and `readyAt` says when it arrives. Lines are never numbered -1.
 */
export class SectorCache {
  /** Neighbouring lines take neighbouring sets, which lie side by side in the host's cache too. */
  private groups: i32 = 1;
  private groupSets: i32 = 1;
  /** Those that have been given a line since the cache was empty, and those that have been filled since the clock started. */
  private readonly occupied: SlotList;
  private readonly filled: SlotList;

  constructor(
    private readonly slots: Slots,
    private readonly ways: i32,
    private readonly policy: Replacement,
  ) {
    this.occupied = new SlotList(min(LISTED_SLOTS, slots.count >> 4));
    this.filled = new SlotList(min(LISTED_SLOTS, slots.count >> 4));
    this.resize(slots.count);
  }

  empty(): void {
    const occupied = this.occupied;
    if (occupied.isComplete) for (let i = 0; i < occupied.count; i++) this.slots.at(occupied.slots[i]).tag = 0;
    else this.slots.clear();
    occupied.count = this.filled.count = 0;
  }

  /** Makes an empty cache use so many of its slots. */
  resize(slots: i32): void {
    const sets = (min(slots, this.slots.count) / this.ways) | 0;
    this.groupSets = min(MAX_GROUP_SETS, sets & -sets);
    this.groups = (sets / this.groupSets) | 0;
  }

  /** Keeps the contents while the clock starts again. */
  finishFills(): void {
    const filled = this.filled;
    if (filled.isComplete) for (let i = 0; i < filled.count; i++) this.slots.at(filled.slots[i]).filledAt = 0;
    else for (let slot = 0; slot < this.slots.count; slot++) this.slots.at(slot).filledAt = 0;
    filled.count = 0;
  }

  /** The slot that holds a line, or `MISS`. */
  peek(line: i32): i32 {
    return this.search(this.firstOfSet(line), line + 1);
  }

  /** As `peek`, but finding the line counts as a use. */
  find(request: MemoryRequest): i32 {
    const slot = this.peek(request.line);
    if (slot !== MISS) this.policy.used(slot, request);
    return slot;
  }

  /** Where a line that is absent is to go: an empty slot of its set, or the one that the policy gives up. */
  slotFor(request: MemoryRequest): i32 {
    const first = this.firstOfSet(request.line);
    // Sets fill from their first way, and only the whole cache is ever emptied.
    if (this.slots.at(first + this.ways - 1).tag !== 0) return this.policy.victim(first, this.ways, request);
    return this.search(first, 0);
  }

  lineIn(slot: i32): i32 {
    return this.slots.at(slot).tag - 1;
  }

  dirtySectorsIn(number: i32): i32 {
    const slot = this.slots.at(number);
    return slot.tag === 0 ? 0 : (slot.state >> DIRTY_SHIFT) & VALID;
  }

  /** Gives a slot to the request's line, with no sectors yet. */
  replace(number: i32, request: MemoryRequest): i32 {
    const slot = this.slots.at(number);
    slot.tag = request.line + 1;
    slot.state = slot.filledAt = 0;
    this.occupied.add(number);
    this.policy.inserted(number, request);
    return number;
  }

  /** For where nothing is written back. */
  findOrInsert(request: MemoryRequest): i32 {
    const slot = this.find(request);
    return slot === MISS ? this.replace(this.slotFor(request), request) : slot;
  }

  /** Those of `sectors` that have been neither asked for nor written. */
  missing(slot: i32, sectors: i32): i32 {
    return sectors & ~this.slots.at(slot).state;
  }

  /**
   * When `sectors`, which are present, can be read; 0 if they have long been there. As SMs run in turn, the fill may
   * have been asked for after `now`. This reader would then have asked first, and waits as long as the fill takes.
   */
  readyAt(number: i32, sectors: i32, now: i32): i32 {
    const slot = this.slots.at(number);
    if (((slot.state >> FILLING_SHIFT) & sectors) === 0) return 0;
    slot.filledAt = sooner(slot.filledAt, now + (slot.state >> DURATION_SHIFT));
    return slot.filledAt;
  }

  /** Notes that `sectors`, asked for at `now`, arrive at `readyAt`. Fills that overlap count as ending together. */
  fill(number: i32, sectors: i32, now: i32, readyAt: i32): void {
    const slot = this.slots.at(number);
    const kept = slot.filledAt > now ? SECTOR_STATES : SECTOR_STATES & ~(VALID << FILLING_SHIFT);
    slot.filledAt = later(slot.filledAt, readyAt);
    const duration = sooner(slot.filledAt - now, MAX_DURATION);
    slot.state = (slot.state & kept) | sectors | (sectors << FILLING_SHIFT) | (duration << DURATION_SHIFT);
    this.filled.add(number);
  }

  write(slot: i32, sectors: i32, dirty: boolean): void {
    this.slots.at(slot).state |= dirty ? sectors | (sectors << DIRTY_SHIFT) : sectors;
  }

  invalidate(slot: i32, sectors: i32): void {
    this.slots.at(slot).state &= ~sectors;
  }

  /** The first slot of a set that has the tag. It looks at all, as the host cannot foresee where a search would stop. */
  private search(first: i32, tag: i32): i32 {
    let found = MISS;
    for (let slot = first + this.ways - 1; slot >= first; slot--)
      found = this.slots.at(slot).tag === tag ? slot : found;
    return found;
  }

  /** Neighbouring lines take the sets of one group, which a hash chooses. */
  private firstOfSet(line: i32): i32 {
    const groupSets = this.groupSets;
    const hash = scramble(line & -groupSets);
    return ((hash % this.groups) * groupSets + ((line + (hash >> 24)) & (groupSets - 1))) * this.ways;
  }
}
