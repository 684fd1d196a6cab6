import { SECTOR_BYTES, sectorsIn } from '../../trace/coalescer';
import type { Gpu } from '../config/parameters';
import { REPLACEMENTS } from '../policies/replacement';
import { later } from '../time';
import type { Interconnect } from './interconnect';
import { Ring } from './ring';
import { MISS, SectorCache } from './sector-cache';

/** A write is sent in at least two pieces: its address, and its data. */
const LEAST_WRITE_SECTORS = 2;
const WHOLE_LINE = 15;

/**
 * An SM's L1 and its port to the interconnect. It writes through, and allocates on writes. Methods take the cycle at
 * which a line passes the tag stage, and return the cycle from which its data is there.
 */
export class L1 {
  /** Sectors that were present, or already on their way. */
  sectorHits = 0;
  /** The tag stage stands still until this cycle, because too many requests are in flight. */
  blockedUntil = 0;
  private prefetch = 0;
  private readonly cache: SectorCache;
  private readonly misses: Ring;
  private readonly writes: Ring;
  private readonly readCyclesPerSector: number;
  private readonly writeCyclesPerSector: number;
  /** When the port can next receive, and send. */
  private readonly portFreeAt = new Float64Array(2);

  constructor(
    gpu: Gpu,
    private readonly interconnect: Interconnect,
    private readonly cluster: number,
  ) {
    this.cache = new SectorCache(gpu['l1.sizeBytes'], gpu['l1.ways'], REPLACEMENTS[gpu['l1.replacement']]);
    this.misses = new Ring(gpu['l1.maxMisses']);
    this.writes = new Ring(gpu['l1.maxWrites']);
    this.readCyclesPerSector = SECTOR_BYTES / gpu['interconnect.readBytesPerCycle'];
    this.writeCyclesPerSector = SECTOR_BYTES / gpu['interconnect.writeBytesPerCycle'];
  }

  /** L1 is not coherent, so every kernel starts with it empty. */
  beginKernel(sizeBytes: number): void {
    this.cache.reset(sizeBytes);
    this.misses.clear();
    this.writes.clear();
    this.portFreeAt.fill(0);
    this.sectorHits = this.blockedUntil = 0;
  }

  /** Whether the reads that follow ask L2 to fetch whole lines. */
  prefetchLines(on: boolean): void {
    this.prefetch = on ? WHOLE_LINE : 0;
  }

  read(line: number, sectors: number, now: number): number {
    const { cache } = this;
    let slot = cache.find(line);
    if (slot === MISS) slot = cache.insert(line);
    const missing = cache.missing(slot, sectors);
    const present = cache.readyAt(slot, sectors, now);
    this.sectorHits += sectorsIn(sectors ^ missing);
    if (missing === 0) return present;
    const ready = this.readPast(line, missing, now);
    cache.fill(slot, missing, now, ready);
    return later(present, ready);
  }

  /** Reads from L2 and keeps nothing. */
  readPast(line: number, sectors: number, now: number): number {
    const sent = this.send(this.misses, 0, Math.max(1, sectorsIn(sectors) * this.readCyclesPerSector), now);
    const ready = this.interconnect.read(this.cluster, line, sectors, this.prefetch, sent);
    this.misses.push(ready);
    return ready;
  }

  write(line: number, sectors: number, now: number): number {
    const { cache } = this;
    const slot = cache.find(line);
    cache.write(slot === MISS ? cache.insert(line) : slot, sectors, false);
    return this.writePast(line, sectors, now);
  }

  writePast(line: number, sectors: number, now: number): number {
    const landed = this.interconnect.write(this.cluster, line, sectors, this.sendWrite(sectorsIn(sectors), now));
    this.writes.push(landed);
    return landed;
  }

  /** Global atomics run in L2. Every lane's operand travels there. */
  atomic(line: number, sectors: number, depth: number, now: number): number {
    const slot = this.cache.find(line);
    if (slot !== MISS) this.cache.invalidate(slot, sectors);
    const sent = this.sendWrite(Math.max(sectorsIn(sectors), depth >> 3), now);
    const ready = this.interconnect.atomic(this.cluster, line, sectors, depth, sent);
    this.writes.push(ready);
    return ready;
  }

  private sendWrite(sectorCount: number, now: number): number {
    return this.send(this.writes, 1, Math.max(LEAST_WRITE_SECTORS, sectorCount) * this.writeCyclesPerSector, now);
  }

  private send(inFlight: Ring, direction: number, cycles: number, now: number): number {
    const { roomAt } = inFlight;
    if (roomAt > this.blockedUntil) this.blockedUntil = roomAt;
    const start = Math.max(now, this.blockedUntil, this.portFreeAt[direction]);
    this.portFreeAt[direction] = start + cycles;
    return start | 0;
  }
}
