import { LINE_BITS, LINE_BYTES, lineOf, sectorsIn } from '../../trace/coalescer';
import type { HostCopy } from '../../trace/model';
import type { Gpu } from '../config/parameters';
import { ADDRESS_MAPPINGS, type AddressMapping } from '../policies/address-mapping';
import { REPLACEMENTS } from '../policies/replacement';
import type { Activity } from '../statistics/activity';
import { later } from '../time';
import { Calendar } from './calendar';
import { Dram } from './dram';
import type { MemoryTimes } from './memory-times';
import { MISS, SectorCache } from './sector-cache';

const ALL_SECTORS = 15;

/**
 * The L2 cache, with DRAM behind it. Every line has a home partition, where its DRAM channel is. An SM asks its own
 * partition, which fetches from the home and keeps a copy. Times are those at which a request reaches a slice, and
 * at which its data leaves; `Interconnect` adds the way there and back.
 */
export class L2 {
  readonly dram: Dram;
  /** Sectors of the last `read` that did not have to come from DRAM. */
  lastHits = 0;
  private readonly partitions: SectorCache[];
  private readonly slicesPerPartition: number;
  private readonly slices: Calendar;
  /** A slice whose miss finds DRAM's queue full holds up the hits behind it too. */
  private readonly heldUntil: Int32Array;
  private readonly mapping: AddressMapping;
  private readonly sizeBytes: number;
  private readonly atomicLatency: number;

  constructor(
    gpu: Gpu,
    private readonly times: MemoryTimes,
  ) {
    const count = gpu['l2.partitions'];
    this.dram = new Dram(gpu, times);
    this.sizeBytes = gpu['l2.sizeBytes'];
    this.partitions = Array.from(
      { length: count },
      () => new SectorCache(this.sizeBytes / count, gpu['l2.ways'], REPLACEMENTS[gpu['l2.replacement']]),
    );
    this.slicesPerPartition = Math.ceil(gpu['l2.slices'] / count);
    this.slices = new Calendar(this.slicesPerPartition * count);
    this.heldUntil = new Int32Array(this.slicesPerPartition * count);
    this.mapping = ADDRESS_MAPPINGS[gpu['l2.mapping']];
    this.atomicLatency = gpu['l2.atomicLatency'];
  }

  beginKernel(cold: boolean, activity: Activity): void {
    for (const partition of this.partitions) {
      if (cold) partition.reset();
      else partition.finishFills();
    }
    this.slices.clear();
    this.heldUntil.fill(0);
    this.dram.beginKernel(activity);
  }

  /** A copy from the host passes through L2, which is left holding its end. */
  fillFromHost({ address, bytes }: HostCopy): void {
    const end = address + bytes;
    for (let at = Math.max(address, end - this.sizeBytes); at < end; at += LINE_BYTES - (at % LINE_BYTES)) {
      const line = lineOf(at % 2 ** 32, Math.floor(at / 2 ** 32));
      const home = this.partitions[this.dram.homeOf(line)];
      const slot = home.find(line);
      home.write(slot === MISS ? home.insert(line) : slot, ALL_SECTORS, false);
    }
  }

  /** Its number within each partition. */
  sliceOf(line: number): number {
    return this.mapping(line & LINE_BITS, this.slicesPerPartition);
  }

  read(partition: number, slice: number, line: number, sectors: number, prefetch: number, now: number): number {
    this.lastHits = sectorsIn(sectors);
    const start = this.occupy(partition, slice, now, this.times.readTicks[this.lastHits]);
    return this.fetch(partition, slice, line, sectors, prefetch, start);
  }

  /** Whole sectors are taken to be written, so nothing is fetched. Returns when the write is visible to all. */
  write(partition: number, slice: number, line: number, sectors: number, now: number): number {
    const home = this.dram.homeOf(line);
    let start = this.occupy(home, slice, now, this.times.writeTicks[sectorsIn(sectors)]);
    const cache = this.partitions[home];
    let slot = cache.find(line);
    if (slot === MISS) {
      slot = cache.insert(line);
      start = this.writeBack(cache, start);
    }
    cache.write(slot, sectors, true);
    return home === partition ? start : start + this.times.farLatency;
  }

  /** A slice updates a sector a clock. `depth` is the most lanes on one address, which take turns. */
  atomic(partition: number, slice: number, line: number, sectors: number, depth: number, now: number): number {
    const home = this.dram.homeOf(line);
    const ticks = Math.max(sectorsIn(sectors) * this.times.readTicks[1], depth * this.times.atomicTicks);
    const ready = this.fetch(home, slice, line, sectors, 0, this.occupy(home, slice, now, ticks));
    const cache = this.partitions[home];
    cache.write(cache.find(line), sectors, true);
    return ready + depth + this.atomicLatency + (home === partition ? 0 : this.times.farLatency);
  }

  private fetch(
    partition: number,
    slice: number,
    line: number,
    sectors: number,
    prefetch: number,
    now: number,
  ): number {
    const cache = this.partitions[partition];
    let slot = cache.find(line);
    if (slot === MISS) {
      slot = cache.insert(line);
      this.writeBack(cache, now);
    }
    const present = later(now, cache.readyAt(slot, sectors, now));
    const missing = cache.missing(slot, sectors);
    if (missing === 0) return present;

    const home = this.dram.homeOf(line);
    let fetched = missing;
    let ready: number;
    if (home === partition) {
      fetched = cache.missing(slot, this.dram.widen(missing | prefetch));
      ready = this.dram.read(line, fetched, now);
      this.lastHits -= sectorsIn(missing);
      if (this.dram.lastHeldCycles > 0) {
        const at = partition * this.slicesPerPartition + slice;
        this.heldUntil[at] = later(this.heldUntil[at], now + this.dram.lastHeldCycles);
      }
    } else {
      const start = this.occupy(home, slice, now, this.times.readTicks[sectorsIn(missing)]);
      ready = this.fetch(home, slice, line, missing, prefetch, start) + this.times.farLatency;
    }
    cache.fill(slot, fetched, now, ready);
    return later(present, ready);
  }

  private writeBack(cache: SectorCache, now: number): number {
    return cache.evictedDirty === 0 ? now : this.dram.write(cache.evictedLine, cache.evictedDirty, now);
  }

  private occupy(partition: number, slice: number, now: number, ticks: number): number {
    const at = partition * this.slicesPerPartition + slice;
    return this.slices.book(at, later(now, this.heldUntil[at]), ticks);
  }
}
