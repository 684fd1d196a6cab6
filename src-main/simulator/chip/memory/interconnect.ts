import { SECTOR_BYTES, sectorsIn } from '../../../trace/coalescer';
import { Series } from '../../codes';
import { later, sooner, ticksOf } from '../cycles';
import * as gpu from '../gpu';
import { scramble } from '../policies/address-mapping';
import { Calendar } from './calendar';
import { L2 } from './l2';
import { MemoryTimes } from './memory-times';
import { type MemoryRequest, WHOLE_LINE } from './request';

const MERGE_ENTRIES = 4096;
/** The words of an entry for a read whose reply is awaited. */
const LINE = 0;
const SECTORS = 1;
const REPLY_AT = 2;
const READS_SERVED = 3;
const CYCLES_TAKEN = 4;
const MERGE_WORDS = 5;

/**
 * The way from the SMs to L2 and back. A cluster's SMs share a path of limited bandwidth, and a read of a line that
 * another still waits for in L2 shares its reply, and takes none of that bandwidth. Methods take the cycle at which a
 * request leaves its SM, and return the cycle at which the answer is back.
 */
class Interconnect {
  readonly times: MemoryTimes;
  readonly l2: L2;
  private readonly paths: Calendar = new Calendar(gpu.sm.clusters);
  /** For 1,024 sectors. */
  private readonly sectorTicks: i32 = SECTOR_BYTES * ticksOf(1024 / gpu.interconnect.clusterBytesPerCycle);
  private readonly awaited: StaticArray<i32> = new StaticArray<i32>(
    gpu.l2.mergedReads > 1 ? gpu.l2.partitions * MERGE_ENTRIES * MERGE_WORDS : 0,
  );

  constructor() {
    const times = new MemoryTimes();
    this.times = times;
    this.l2 = new L2(times);
  }

  restartClock(): void {
    this.times.setClock(1);
    this.l2.restartClock();
    this.paths.clear();
    this.awaited.fill(0);
  }

  read(request: MemoryRequest, sectors: i32, now: i32): i32 {
    const awaited = this.awaited;
    const cluster = request.cluster;
    const line = request.line;
    request.traffic.deliveredSectors += sectorsIn(sectors);
    if (gpu.l2.mergedReads === 1) return this.readFromL2(request, sectors, this.bookPath(cluster, sectors, now));
    const entry = (cluster % gpu.l2.partitions) * MERGE_ENTRIES + ((line + scramble(line >> 4)) & (MERGE_ENTRIES - 1));
    const at = entry * MERGE_WORDS;
    if (this.canShareReply(at, line, sectors, now)) {
      awaited[at + READS_SERVED]++;
      return sooner(awaited[at + REPLY_AT], now + awaited[at + CYCLES_TAKEN]);
    }
    const start = this.bookPath(cluster, sectors, now);
    const ready = this.readFromL2(request, sectors, start);
    awaited[at + LINE] = line;
    awaited[at + SECTORS] = sectors;
    awaited[at + REPLY_AT] = ready;
    awaited[at + READS_SERVED] = 1;
    awaited[at + CYCLES_TAKEN] = ready - now;
    return ready;
  }

  /** Code comes this way too, but is not counted among the reads of data. */
  readCode(request: MemoryRequest, now: i32): i32 {
    const slice = this.l2.sliceOf(request.line);
    return this.l2.read(request, slice, WHOLE_LINE, now) + this.latency(request.cluster, slice);
  }

  write(request: MemoryRequest, sectors: i32, now: i32): i32 {
    const slice = this.l2.sliceOf(request.line);
    return this.acknowledge(request, slice, sectors, this.l2.write(request, slice, sectors, now));
  }

  atomic(request: MemoryRequest, sectors: i32, depth: i32, now: i32): i32 {
    const slice = this.l2.sliceOf(request.line);
    return this.acknowledge(request, slice, sectors, this.l2.atomic(request, slice, sectors, depth, now));
  }

  private bookPath(cluster: i32, sectors: i32, now: i32): i32 {
    return this.paths.book(cluster, now, (sectorsIn(sectors) * this.sectorTicks + 512) >> 10);
  }

  private canShareReply(at: i32, line: i32, sectors: i32, start: i32): boolean {
    const awaited = this.awaited;
    const times = this.times;
    return (
      awaited[at + LINE] === line &&
      (sectors & ~awaited[at + SECTORS]) === 0 &&
      start + times.leastLatency + times.latencySpread < awaited[at + REPLY_AT] &&
      awaited[at + READS_SERVED] < gpu.l2.mergedReads
    );
  }

  private readFromL2(request: MemoryRequest, sectors: i32, now: i32): i32 {
    const traffic = request.traffic;
    const count = sectorsIn(sectors);
    const slice = this.l2.sliceOf(request.line);
    const ready = this.l2.read(request, slice, sectors, now);
    traffic.l2ReadSectors += count;
    traffic.l2RequestTicks += this.times.tagTicks;
    traffic.l2ReadTicks += this.times.readTicks[count];
    traffic.activity.add(Series.l2Bytes, ready, count * SECTOR_BYTES);
    return ready + this.latency(request.cluster, slice);
  }

  private acknowledge(request: MemoryRequest, slice: i32, sectors: i32, landed: i32): i32 {
    const traffic = request.traffic;
    traffic.l2WriteSectors += sectorsIn(sectors);
    traffic.l2WriteTicks += this.times.writeTicks[sectorsIn(sectors)];
    traffic.activity.add(Series.l2Bytes, landed, sectorsIn(sectors) * SECTOR_BYTES);
    traffic.lastWriteAt = later(traffic.lastWriteAt, landed);
    return landed + this.latency(request.cluster, slice);
  }

  /** Slices lie at different distances from a cluster. */
  private latency(cluster: i32, slice: i32): i32 {
    return this.times.leastLatency + i32((i64((slice * 39 + cluster * 23) & 63) * this.times.latencySpread) >> 6);
  }
}

export const interconnect = new Interconnect();
