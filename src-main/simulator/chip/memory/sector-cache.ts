import { LINE_BYTES } from '../../../trace/line-numbers';
import { later, sooner } from '../cycles';
import { scramble } from '../policies/address-mapping';
import type { Replacement } from '../policies/replacement';
import type { MemoryRequest } from './request';

export const MISS = -1;

const VALID = 15;
const DIRTY_SHIFT = 4;
const FILLING_SHIFT = 8;
const DURATION_SHIFT = 12;
const SECTOR_STATES = (1 << DURATION_SHIFT) - 1;
const MAX_DURATION = 0x3ffff;
/** A short kernel fills few lines, and ending those is far less work than visiting all of L2. */
const LISTED_FILLS = 8192;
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
  /** Line numbers plus 1, so that 0 is empty. */
  private readonly tags: StaticArray<i32>;
  /** For each slot: its sectors (valid, dirty, being filled) and how long the fill takes, then when it ends. */
  private readonly states: StaticArray<i32>;
  private isEmpty: boolean = true;
  /** The slots of the first fills since the clock started. */
  private readonly filled: StaticArray<i32>;
  private fillCount: i32 = 0;

  constructor(
    slots: i32,
    private readonly ways: i32,
    private readonly policy: Replacement,
  ) {
    this.tags = new StaticArray<i32>(slots);
    this.states = new StaticArray<i32>(2 * slots);
    this.filled = new StaticArray<i32>(min(LISTED_FILLS, slots >> 4));
    this.resize(slots);
  }

  empty(): void {
    if (!this.isEmpty) this.tags.fill(0);
    this.isEmpty = true;
    this.fillCount = 0;
  }

  /** Makes an empty cache use so many of its slots. */
  resize(slots: i32): void {
    const sets = (min(slots, this.tags.length) / this.ways) | 0;
    this.groupSets = min(MAX_GROUP_SETS, sets & -sets);
    this.groups = (sets / this.groupSets) | 0;
  }

  /** Keeps the contents while the clock starts again. */
  finishFills(): void {
    const states = this.states;
    const filled = this.filled;
    const fillCount = this.fillCount;
    if (fillCount < filled.length) for (let i = 0; i < fillCount; i++) states[2 * filled[i] + 1] = 0;
    else for (let at = 1; at < states.length; at += 2) states[at] = 0;
    this.fillCount = 0;
  }

  /** The slot that holds a line, or `MISS`. */
  peek(line: i32): i32 {
    const tags = this.tags;
    const first = this.firstOfSet(line);
    for (let slot = first, end = first + this.ways; slot < end; slot++) {
      if (tags[slot] === line + 1) return slot;
      if (tags[slot] === 0) break;
    }
    return MISS;
  }

  /** As `peek`, but finding the line counts as a use. */
  find(request: MemoryRequest): i32 {
    const slot = this.peek(request.line);
    if (slot !== MISS) this.policy.used(slot, request);
    return slot;
  }

  /** Where a line that is absent is to go: an empty slot of its set, or the one that the policy gives up. */
  slotFor(request: MemoryRequest): i32 {
    const tags = this.tags;
    const ways = this.ways;
    const first = this.firstOfSet(request.line);
    // Sets fill from their first way, and only the whole cache is ever emptied.
    if (tags[first + ways - 1] !== 0) return this.policy.victim(first, ways, request);
    let slot = first;
    while (tags[slot] !== 0) slot++;
    return slot;
  }

  lineIn(slot: i32): i32 {
    return this.tags[slot] - 1;
  }

  dirtySectorsIn(slot: i32): i32 {
    return this.tags[slot] === 0 ? 0 : (this.states[2 * slot] >> DIRTY_SHIFT) & VALID;
  }

  /** Gives a slot to the request's line, with no sectors yet. */
  replace(slot: i32, request: MemoryRequest): i32 {
    this.tags[slot] = request.line + 1;
    this.states[2 * slot] = this.states[2 * slot + 1] = 0;
    this.policy.inserted(slot, request);
    this.isEmpty = false;
    return slot;
  }

  /** For where nothing is written back. */
  findOrInsert(request: MemoryRequest): i32 {
    const slot = this.find(request);
    return slot === MISS ? this.replace(this.slotFor(request), request) : slot;
  }

  /** Those of `sectors` that have been neither asked for nor written. */
  missing(slot: i32, sectors: i32): i32 {
    return sectors & ~this.states[2 * slot];
  }

  /**
   * When `sectors`, which are present, can be read; 0 if they have long been there. As SMs run in turn, the fill may
   * have been asked for after `now`. This reader would then have asked first, and waits as long as the fill takes.
   */
  readyAt(slot: i32, sectors: i32, now: i32): i32 {
    const state = this.states[2 * slot];
    if (((state >> FILLING_SHIFT) & sectors) === 0) return 0;
    return (this.states[2 * slot + 1] = sooner(this.states[2 * slot + 1], now + (state >> DURATION_SHIFT)));
  }

  /** Notes that `sectors`, asked for at `now`, arrive at `readyAt`. Fills that overlap count as ending together. */
  fill(slot: i32, sectors: i32, now: i32, readyAt: i32): void {
    const states = this.states;
    const at = 2 * slot;
    if (this.fillCount < this.filled.length) this.filled[this.fillCount++] = slot;
    const kept = states[at + 1] > now ? SECTOR_STATES : SECTOR_STATES & ~(VALID << FILLING_SHIFT);
    const end = (states[at + 1] = later(states[at + 1], readyAt));
    const duration = sooner(end - now, MAX_DURATION);
    states[at] = (states[at] & kept) | sectors | (sectors << FILLING_SHIFT) | (duration << DURATION_SHIFT);
  }

  write(slot: i32, sectors: i32, dirty: boolean): void {
    this.states[2 * slot] |= dirty ? sectors | (sectors << DIRTY_SHIFT) : sectors;
  }

  invalidate(slot: i32, sectors: i32): void {
    this.states[2 * slot] &= ~sectors;
  }

  /** Neighbouring lines take the sets of one group, which a hash chooses. */
  private firstOfSet(line: i32): i32 {
    const groupSets = this.groupSets;
    const hash = scramble(line & -groupSets);
    return ((hash % this.groups) * groupSets + ((line + (hash >> 24)) & (groupSets - 1))) * this.ways;
  }
}
