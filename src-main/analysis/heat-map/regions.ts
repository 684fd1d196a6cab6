/** Finds the parts of the address space that are in use, and lays them end to end. */
import { sum } from '../../../src-shared/collections';
import type { AddressRegion } from '../../../src-shared/memory-analysis';
import { scatter } from '../hash';

/** cudaMalloc aligns buffers to this. */
const FINEST_GRANULE_BYTES = 256;
const SLOTS = 1 << 16;
const MOST_GRANULES = SLOTS / 2;
const MOST_REGIONS = 256;
/** Enough to make the cost of a survey small beside them. */
const ADDS_PER_SURVEY = 4_000_000;
/** A gap is left out if it would take more than this share of the axis. */
const WIDEST_KEPT_GAP_SHARE = 1 / 200;

/**
 * Joins regions until no more than `most` are left, across the narrowest gaps first, and always across those up to
 * `narrowGapBytes`. Gaps of one width are all joined or all kept, so a regular stride is never cut in odd places.
 */
export function joinRegions(regions: AddressRegion[], most: number, narrowGapBytes: number): AddressRegion[] {
  const joinAcross = (sorted: AddressRegion[], gapBytes: number): AddressRegion[] => {
    const joined: AddressRegion[] = [];
    for (const { start, end } of sorted) {
      const last = joined.at(-1);
      if (last && start - last.end <= gapBytes) last.end = Math.max(last.end, end);
      else joined.push({ start, end });
    }
    return joined;
  };
  const apart = joinAcross(
    regions.toSorted((a, b) => a.start - b.start),
    narrowGapBytes,
  );
  if (apart.length <= most) return apart;
  const gaps = Float64Array.from(apart.slice(1), (region, i) => region.start - apart[i].end).sort();
  return joinAcross(apart, gaps[apart.length - most - 1]);
}

/** The set of touched granules. They double in size whenever there are too many, which bounds its memory. */
export class TouchedMemory {
  granuleBytes = FINEST_GRANULE_BYTES;
  private slots = new Float64Array(SLOTS).fill(-1);
  private count = 0;
  /** Multiplying is several times quicker than dividing, and exact for a power of two. */
  private granulesPerByte = 1 / FINEST_GRANULE_BYTES;
  /** Regions that are sure to stay whole, as granules only add up and the gaps that are joined only widen. */
  private whole: AddressRegion[] = [];
  private wholeStarts: number[] = [];
  private addsSinceSurvey = 0;

  /** Whether accesses from `lowest` to `highest` cannot widen the regions, so that a request's lanes need not be added. */
  covers(lowest: number, highest: number): boolean {
    if (this.addsSinceSurvey > ADDS_PER_SURVEY) this.survey();
    if (this.whole.length === 0) return false;
    const { start, end } = this.whole[lastAtOrBelow(this.wholeStarts, lowest)];
    return lowest >= start && highest < end;
  }

  /** For addresses no more than a granule apart. */
  addNeighbours(lowest: number, highest: number): void {
    this.add(lowest);
    if (Math.floor(highest * this.granulesPerByte) !== Math.floor(lowest * this.granulesPerByte)) this.add(highest);
  }

  addLanes(addresses: Float64Array, count: number): void {
    this.addsSinceSurvey += count;
    for (let i = 0; i < count; i++) this.add(addresses[i]);
  }

  add(address: number): void {
    const granule = Math.floor(address * this.granulesPerByte);
    const { slots } = this;
    let slot = scatter(granule) & (SLOTS - 1);
    for (; slots[slot] >= 0; slot = (slot + 1) & (SLOTS - 1)) if (slots[slot] === granule) return;
    slots[slot] = granule;
    if (++this.count > MOST_GRANULES) this.coarsen();
  }

  regions(most: number = MOST_REGIONS): AddressRegion[] {
    const granules = Array.from(this.starts().sort(), (start) => ({ start, end: start + this.granuleBytes }));
    return joinRegions(granules, most, granules.length * this.granuleBytes * WIDEST_KEPT_GAP_SHARE);
  }

  private survey(): void {
    this.whole = this.regions(Infinity);
    this.wholeStarts = this.whole.map((region) => region.start);
    this.addsSinceSurvey = 0;
  }

  private starts(): Float64Array {
    const starts = new Float64Array(this.count);
    for (let slot = 0, at = 0; slot < SLOTS; slot++)
      if (this.slots[slot] >= 0) starts[at++] = this.slots[slot] * this.granuleBytes;
    return starts;
  }

  private coarsen(): void {
    const starts = this.starts();
    this.granuleBytes *= 2;
    this.granulesPerByte /= 2;
    this.slots = new Float64Array(SLOTS).fill(-1);
    this.count = 0;
    for (const start of starts) this.add(start);
  }
}

/** The position of the last of the ascending `values` that is not above `value`; 0 if there is none. */
function lastAtOrBelow(values: number[], value: number): number {
  let low = 0;
  for (let high = values.length - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Converts between addresses and offsets along the regions laid end to end. */
export class AddressAxis {
  readonly totalBytes: number;
  readonly regions: (AddressRegion & { offset: number })[];
  private readonly starts: number[];
  private readonly offsets: number[];
  /** Of the region that was last asked about: the next lane is nearly always in it. */
  private start = 0;
  private end = 0;
  private offset = 0;

  constructor(regions: AddressRegion[]) {
    this.totalBytes = sum(regions, ({ start, end }) => end - start);
    let offset = 0;
    this.regions = regions.map(({ start, end }) => ({ start, end, offset: (offset += end - start) - (end - start) }));
    this.starts = regions.map((region) => region.start);
    this.offsets = this.regions.map((region) => region.offset);
  }

  /** The address must lie in a region. */
  offsetOf(address: number): number {
    if (address < this.start || address >= this.end)
      ({ start: this.start, end: this.end, offset: this.offset } = this.regions[lastAtOrBelow(this.starts, address)]);
    return this.offset + (address - this.start);
  }

  addressOf(offset: number): number {
    const region = this.regions[lastAtOrBelow(this.offsets, offset)];
    return region.start + (offset - region.offset);
  }
}
