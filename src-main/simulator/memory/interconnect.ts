import { SECTOR_BYTES, sectorsIn } from '../../trace/coalescer';
import type { Gpu } from '../config/parameters';
import { scramble } from '../policies/address-mapping';
import { Activity } from '../statistics/activity';
import { Calendar, ticksOf } from './calendar';
import { L2 } from './l2';
import { MemoryTimes } from './memory-times';

const MERGE_ENTRIES = 4096;
/** line, sectors, reply's cycle, reads served, cycles that the first read took */
const MERGE_WORDS = 5;

/**
 * The way from the SMs to L2 and back. A cluster's SMs share a path of limited bandwidth, and a read of a line that
 * another still waits for in L2 shares its reply. Methods take the cycle at which a request leaves its SM, and return the
 * cycle at which the answer is back.
 */
export class Interconnect {
  readonly times: MemoryTimes;
  readonly l2: L2;
  /** Reads that reached L2, in sectors. */
  readSectors = 0;
  readSectorHits = 0;
  /** When the last write of the kernel landed. */
  lastWriteAt = 0;
  private activity = new Activity(0);
  private readonly paths: Calendar;
  private readonly sectorTicks: number;
  private readonly partitions: number;
  private readonly mergedReads: number;
  private readonly awaited: Int32Array;

  constructor(gpu: Gpu) {
    this.times = new MemoryTimes(gpu);
    this.l2 = new L2(gpu, this.times);
    this.paths = new Calendar(gpu['sm.clusters']);
    this.sectorTicks = SECTOR_BYTES * ticksOf(1024 / gpu['interconnect.clusterBytesPerCycle']);
    this.partitions = gpu['l2.partitions'];
    this.mergedReads = gpu['l2.mergedReads'];
    this.awaited = new Int32Array(this.mergedReads > 1 ? this.partitions * MERGE_ENTRIES * MERGE_WORDS : 0);
  }

  beginKernel(cold: boolean, activity: Activity): void {
    this.activity = activity;
    this.times.setClock(1);
    this.l2.beginKernel(cold, activity);
    this.paths.clear();
    this.awaited.fill(0);
    this.readSectors = this.readSectorHits = this.lastWriteAt = 0;
  }

  /** If L2 misses, it also fetches the sectors in `prefetch`. */
  read(cluster: number, line: number, sectors: number, prefetch: number, now: number): number {
    const { awaited } = this;
    const start = this.paths.book(cluster, now, (sectorsIn(sectors) * this.sectorTicks + 512) >> 10);
    if (awaited.length === 0) return this.readFromL2(cluster, line, sectors, prefetch, start);
    const at =
      ((cluster % this.partitions) * MERGE_ENTRIES + ((line + scramble(line >> 4)) & (MERGE_ENTRIES - 1))) *
      MERGE_WORDS;
    const sameData = awaited[at] === line && (sectors & ~awaited[at + 1]) === 0;
    if (
      sameData &&
      start + this.times.leastLatency + this.times.latencySpread < awaited[at + 2] &&
      awaited[at + 3] < this.mergedReads
    ) {
      awaited[at + 3]++;
      return Math.min(awaited[at + 2], start + awaited[at + 4]);
    }
    const ready = this.readFromL2(cluster, line, sectors, prefetch, start);
    awaited[at] = line;
    awaited[at + 1] = sectors;
    awaited[at + 2] = ready;
    awaited[at + 3] = 1;
    awaited[at + 4] = ready - start;
    return ready;
  }

  /** Code comes this way too, but is not counted among the reads of data. */
  readCode(cluster: number, line: number, now: number): number {
    const slice = this.l2.sliceOf(line);
    return this.l2.read(cluster % this.partitions, slice, line, 15, 0, now) + this.latency(cluster, slice);
  }

  write(cluster: number, line: number, sectors: number, now: number): number {
    const slice = this.l2.sliceOf(line);
    const landed = this.l2.write(cluster % this.partitions, slice, line, sectors, now);
    return this.acknowledge(cluster, slice, sectors, landed);
  }

  atomic(cluster: number, line: number, sectors: number, depth: number, now: number): number {
    const slice = this.l2.sliceOf(line);
    return this.acknowledge(
      cluster,
      slice,
      sectors,
      this.l2.atomic(cluster % this.partitions, slice, line, sectors, depth, now),
    );
  }

  private readFromL2(cluster: number, line: number, sectors: number, prefetch: number, now: number): number {
    const { l2 } = this;
    const count = sectorsIn(sectors);
    const slice = l2.sliceOf(line);
    const ready = l2.read(cluster % this.partitions, slice, line, sectors, prefetch, now);
    this.readSectors += count;
    this.activity.addL2Bytes(ready, count * SECTOR_BYTES);
    this.readSectorHits += l2.lastHits;
    return ready + this.latency(cluster, slice);
  }

  private acknowledge(cluster: number, slice: number, sectors: number, landed: number): number {
    this.activity.addL2Bytes(landed, sectorsIn(sectors) * SECTOR_BYTES);
    this.lastWriteAt = Math.max(this.lastWriteAt, landed);
    return landed + this.latency(cluster, slice);
  }

  /** Slices lie at different distances from a cluster. */
  private latency(cluster: number, slice: number): number {
    return this.times.leastLatency + ((((slice * 39 + cluster * 23) & 63) * this.times.latencySpread) >> 6);
  }
}
