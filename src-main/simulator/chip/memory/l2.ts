import { sectorsIn } from '../../../trace/coalescer';
import { LINE_BITS } from '../../../trace/line-numbers';
import { Access } from '../../codes';
import { later, sooner } from '../cycles';
import * as gpu from '../gpu';
import { type AddressMapping, newMapping } from '../policies/address-mapping';
import { LoadHooks } from '../policies/load-hooks';
import { newReplacement } from '../policies/replacement';
import { Calendar } from './calendar';
import { Dram } from './dram';
import { HostCopies } from './host-copies';
import type { MemoryTimes } from './memory-times';
import { MemoryRequest, numbers, WHOLE_LINE } from './request';
import { MISS, SectorCache, slotsOf } from './sector-cache';
import { Slots } from './slots';

const MOST_UNBOOKED_LOOKUPS = 4;
const SLICES_PER_PARTITION = ((gpu.l2.slices + gpu.l2.partitions - 1) / gpu.l2.partitions) | 0;
const SLICES = SLICES_PER_PARTITION * gpu.l2.partitions;

/**
 * The L2 cache, with DRAM behind it. Every line has a home partition, where its DRAM channel is. An SM asks its own
 * partition, which fetches from the home and keeps a copy. Times are those at which a request reaches a slice, and
 * at which its data leaves; `Interconnect` adds the way there and back.
 */
export class L2 {
  readonly dram: Dram;
  private readonly partitions: StaticArray<SectorCache> = new StaticArray<SectorCache>(gpu.l2.partitions);
  /** By partition, or none. */
  private readonly hooks: LoadHooks[] = [];
  /** A slice looks up one tag a clock. Its data banks keep pace with that, except for requests of many sectors. */
  private readonly tags: Calendar = new Calendar(SLICES);
  private readonly banks: Calendar = new Calendar(SLICES);
  /** By slice: ticks of tag lookups that requests made while they waited for the banks. The next narrow one books them. */
  private readonly unbookedTicks: StaticArray<i32> = new StaticArray<i32>(SLICES);
  /** A slice whose miss finds DRAM's queue full holds up the hits behind it too. */
  private readonly heldUntil: StaticArray<i32> = new StaticArray<i32>(SLICES);
  private readonly mapping: AddressMapping;
  private readonly hostCopies: HostCopies = new HostCopies();
  private readonly copyRequest: MemoryRequest = new MemoryRequest(Access.hostCopy, 0, 0);
  private readonly prefetchRequest: MemoryRequest = new MemoryRequest(Access.prefetch, 0, 0);

  constructor(private readonly times: MemoryTimes) {
    const mapping = newMapping();
    this.mapping = mapping;
    this.dram = new Dram(times, mapping);
    for (let i = 0; i < gpu.l2.partitions; i++) {
      const slots = new Slots(slotsOf(gpu.l2.sizeBytes / gpu.l2.partitions, gpu.l2.ways));
      this.partitions[i] = new SectorCache(slots, gpu.l2.ways, newReplacement('l2.replacement', slots));
      const hooks = new LoadHooks('l2.bypass', 'l2.prefetcher', slots.count);
      if (hooks.areInUse) this.hooks.push(hooks);
    }
  }

  restartClock(): void {
    for (let i = 0; i < gpu.l2.partitions; i++) this.partitions[i].finishFills();
    this.tags.clear();
    this.banks.clear();
    this.unbookedTicks.fill(0);
    this.heldUntil.fill(0);
    this.dram.restartClock();
  }

  empty(): void {
    this.emptyPartitions();
    this.hostCopies.clear();
  }

  /** A copy from the host passes through L2, which is left holding its end. */
  noteHostCopy(address: f64, bytes: f64): void {
    if (this.hostCopies.add(address, bytes)) this.emptyPartitions();
  }

  /** Before a launch. */
  takeInHostCopies(): void {
    const request = this.copyRequest;
    while (this.hostCopies.hasWaitingLines) {
      request.line = this.hostCopies.nextWaitingLine();
      this.keep(request, this.dram.homeOf(request.line), WHOLE_LINE, false);
    }
  }

  /** Leaves the tags as the access would, and takes no time. */
  warm(request: MemoryRequest, sectors: i32): void {
    const home = this.dram.homeOf(request.line);
    const own = this.partitionOf(request);
    if (request.kind !== Access.load) this.keep(request, home, sectors, true);
    else if (own === home || this.keep(request, own, sectors, false))
      this.keep(request, home, this.dram.widen(sectors), false);
  }

  /** Its number within each partition. */
  sliceOf(line: i32): i32 {
    return this.mapping.targetOf(line & LINE_BITS, SLICES_PER_PARTITION);
  }

  read(request: MemoryRequest, slice: i32, sectors: i32, now: i32): i32 {
    const partition = this.partitionOf(request);
    const start = this.occupy(partition, slice, now, this.times.readTicks[sectorsIn(sectors)]);
    if (this.hooks.length > 0 && request.kind === Access.load)
      return this.fetchWithHooks(request, partition, slice, sectors, start);
    return this.fetch(request, partition, slice, sectors, start);
  }

  /** Whole sectors are taken to be written, so nothing is fetched. Returns when the write is visible to all. */
  write(request: MemoryRequest, slice: i32, sectors: i32, now: i32): i32 {
    const home = this.dram.homeOf(request.line);
    let start = this.occupy(home, slice, now, this.times.writeTicks[sectorsIn(sectors)]);
    const cache = this.partitions[home];
    let slot = cache.find(request);
    if (slot === MISS) {
      slot = cache.slotFor(request);
      start = this.writeBack(request, home, slot, start);
      this.allocate(request, home, slot);
    }
    this.dirty(request, cache, slot, sectors);
    return home === this.partitionOf(request) ? start : start + this.times.farLatency;
  }

  /** A slice updates a sector a clock. `depth` is the most lanes on one address, which take turns. */
  atomic(request: MemoryRequest, slice: i32, sectors: i32, depth: i32, now: i32): i32 {
    const home = this.dram.homeOf(request.line);
    const ticks = later(sectorsIn(sectors) * this.times.tagTicks, depth * this.times.atomicTicks);
    const ready = this.fetch(request, home, slice, sectors, this.occupy(home, slice, now, ticks));
    const cache = this.partitions[home];
    this.dirty(request, cache, cache.peek(request.line), sectors);
    return ready + depth + gpu.l2.atomicLatency + (home === this.partitionOf(request) ? 0 : this.times.farLatency);
  }

  private emptyPartitions(): void {
    for (let i = 0; i < gpu.l2.partitions; i++) this.partitions[i].empty();
  }

  private dirty(request: MemoryRequest, cache: SectorCache, slot: i32, sectors: i32): void {
    request.traffic.dirtiedSectors += sectorsIn(sectors & ~cache.dirtySectorsIn(slot));
    cache.write(slot, sectors, true);
  }

  private partitionOf(request: MemoryRequest): i32 {
    return request.cluster % gpu.l2.partitions;
  }

  private fetch(request: MemoryRequest, partition: i32, slice: i32, sectors: i32, now: i32): i32 {
    const cache = this.partitions[partition];
    let slot = cache.find(request);
    if (slot === MISS) {
      slot = cache.slotFor(request);
      this.writeBack(request, partition, slot, now);
      this.allocate(request, partition, slot);
    }
    const present = later(now, cache.readyAt(slot, sectors, now));
    const missing = cache.missing(slot, sectors);
    if (missing === 0) return present;

    const home = this.dram.homeOf(request.line);
    const fetched = home === partition ? cache.missing(slot, this.dram.widen(missing | request.extraSectors)) : missing;
    const ready =
      home === partition
        ? this.fetchFromDram(request, home, slice, missing, fetched, now)
        : this.fetchFromHome(request, home, slice, missing, now);
    // What comes from another partition passes the tags again, to be kept.
    if (home !== partition) this.lookUpInPassing(partition * SLICES_PER_PARTITION + slice);
    cache.fill(slot, fetched, now, ready);
    return later(present, ready);
  }

  private fetchFromHome(request: MemoryRequest, home: i32, slice: i32, sectors: i32, now: i32): i32 {
    // The way there passes while the home fetches the line for a nearer SM.
    const farLatency = this.times.farLatency;
    const there = farLatency >> 1;
    const start = this.occupy(home, slice, now + there, this.times.readTicks[sectorsIn(sectors)]);
    return this.fetch(request, home, slice, sectors, start) + farLatency - there;
  }

  private fetchFromDram(request: MemoryRequest, home: i32, slice: i32, wanted: i32, fetched: i32, now: i32): i32 {
    const kind = request.kind;
    const channel = this.dram.channelOf(request.line, home);
    const ready = this.dram.read(request, channel, fetched, now);
    const isFromL1 = kind === Access.load || (kind === Access.prefetch && request !== this.prefetchRequest);
    if (isFromL1) request.traffic.l2ReadSectorMisses += sectorsIn(wanted);
    const held = this.dram.backPressure(channel);
    const at = home * SLICES_PER_PARTITION + slice;
    if (held > 0) this.heldUntil[at] = later(this.heldUntil[at], now + held);
    return ready;
  }

  /** A load that plug-ins see. They count it as a hit if any partition has its data. */
  private fetchWithHooks(request: MemoryRequest, own: i32, slice: i32, sectors: i32, now: i32): i32 {
    const hooks = this.hooks[own];
    const home = this.dram.homeOf(request.line);
    const missesBefore = request.traffic.l2ReadSectorMisses;
    const ready =
      this.isAbsent(request.line, own) && hooks.bypasses(request)
        ? this.fetchFromDram(request, home, slice, sectors, this.dram.widen(sectors), now) +
          (home === own ? 0 : this.times.farLatency)
        : this.fetch(request, own, slice, sectors, now);
    const hit = request.traffic.l2ReadSectorMisses === missesBefore;
    for (let i = 0, count = hooks.observe(request, hit); i < count; i++) {
      const line = numbers.lineAt(hooks.prefetchAddress(i));
      if (this.isAbsent(line, own))
        this.read(this.prefetchRequest.follow(request, line), this.sliceOf(line), WHOLE_LINE, now);
    }
    return ready;
  }

  private isAbsent(line: i32, own: i32): boolean {
    return this.partitions[own].peek(line) === MISS && this.partitions[this.dram.homeOf(line)].peek(line) === MISS;
  }

  /** Puts sectors into a partition with no traffic, and returns whether it lacked any of them. */
  private keep(request: MemoryRequest, partition: i32, sectors: i32, dirty: boolean): boolean {
    const cache = this.partitions[partition];
    let slot = cache.find(request);
    if (slot === MISS) this.allocate(request, partition, (slot = cache.slotFor(request)));
    const lacked = cache.missing(slot, sectors) !== 0;
    cache.write(slot, sectors, dirty);
    return lacked;
  }

  private allocate(request: MemoryRequest, partition: i32, slot: i32): void {
    const cache = this.partitions[partition];
    cache.replace(slot, request);
    if (this.hostCopies.hasFlood && this.hostCopies.claim(request.line, partition === this.dram.homeOf(request.line)))
      cache.write(slot, WHOLE_LINE, false);
  }

  /** Only a line's home holds it dirty. */
  private writeBack(request: MemoryRequest, partition: i32, slot: i32, now: i32): i32 {
    const cache = this.partitions[partition];
    const dirty = cache.dirtySectorsIn(slot);
    if (dirty === 0) return now;
    const line = cache.lineIn(slot);
    return this.dram.write(request.traffic, this.dram.channelOf(line, partition), line, dirty, now);
  }

  private occupy(partition: i32, slice: i32, now: i32, ticks: i32): i32 {
    const at = partition * SLICES_PER_PARTITION + slice;
    const arrival = later(now, this.heldUntil[at]);
    const tagTicks = this.times.tagTicks;
    if (ticks > tagTicks) {
      this.lookUpInPassing(at);
      return this.banks.book(at, arrival, ticks);
    }
    const owed = this.unbookedTicks[at];
    this.unbookedTicks[at] = 0;
    return this.tags.book(at, arrival, tagTicks + owed);
  }

  private lookUpInPassing(at: i32): void {
    const tagTicks = this.times.tagTicks;
    this.unbookedTicks[at] = sooner(this.unbookedTicks[at] + tagTicks, MOST_UNBOOKED_LOOKUPS * tagTicks);
  }
}
