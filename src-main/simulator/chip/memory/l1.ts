import { SECTOR_BYTES, sectorsIn } from '../../../trace/coalescer';
import { Access } from '../../codes';
import { later } from '../cycles';
import * as gpu from '../gpu';
import { LoadHooks } from '../policies/load-hooks';
import { newReplacement } from '../policies/replacement';
import { interconnect } from './interconnect';
import { MemoryRequest, numbers, WHOLE_LINE } from './request';
import { Ring } from './ring';
import { MISS, SectorCache, slotsOf } from './sector-cache';
import { Slots } from './slots';
import { Tlb } from './tlb';

/** A write is sent in at least two pieces: its address, and its data. */
const LEAST_WRITE_SECTORS = 2;
const READ_CYCLES_PER_SECTOR: f64 = SECTOR_BYTES / gpu.interconnect.readBytesPerCycle;
const WRITE_CYCLES_PER_SECTOR: f64 = SECTOR_BYTES / gpu.interconnect.writeBytesPerCycle;

const prefetchRequest = new MemoryRequest(Access.prefetch, 0, 0);

/** One direction of the port, with the requests that are in flight. */
class Port extends Ring {
  freeAt: f64 = 0;
}

/**
 * An SM's L1 and its port to the interconnect. It writes through, and allocates on writes. Methods take the cycle at
 * which a line passes the tag stage, and return the cycle from which its data is there.
 */
export class L1 {
  /** The tag stage stands still until this cycle, because too many requests are in flight. */
  blockedUntil: i32 = 0;
  private readonly cache: SectorCache;
  private readonly hooks: LoadHooks | null;
  private readonly tlb: Tlb = new Tlb();
  private readonly misses: Port = new Port(gpu.l1.maxMisses);
  private readonly writes: Port = new Port(gpu.l1.maxWrites);

  constructor() {
    const slots = new Slots(slotsOf(gpu.l1.sizeBytes, gpu.l1.ways));
    this.cache = new SectorCache(slots, gpu.l1.ways, newReplacement('l1.replacement', slots));
    const hooks = new LoadHooks('l1.bypass', 'l1.prefetcher', slots.count);
    this.hooks = hooks.areInUse ? hooks : null;
  }

  /** When the last write has left the port. */
  get sentAt(): i32 {
    return i32(this.writes.freeAt);
  }

  restartClock(): void {
    this.misses.clear();
    this.writes.clear();
    this.misses.freeAt = this.writes.freeAt = 0;
    this.blockedUntil = 0;
  }

  /** L1 is not coherent, so a launch that finds the SM idle starts with it empty. */
  empty(sizeBytes: i32): void {
    this.cache.empty();
    this.cache.resize(slotsOf(sizeBytes, gpu.l1.ways));
  }

  read(request: MemoryRequest, sectors: i32, now: i32): i32 {
    const hooks = this.hooks;
    return hooks ? this.readWithHooks(hooks, request, sectors, now) : this.fetch(request, sectors, now);
  }

  /** Reads from L2 and keeps nothing. */
  readPast(request: MemoryRequest, sectors: i32, now: i32): i32 {
    const sent = this.send(request, this.misses, Math.max(1, READ_CYCLES_PER_SECTOR * sectorsIn(sectors)), now);
    const ready = interconnect.read(request, sectors, sent);
    this.misses.push(ready);
    return ready;
  }

  write(request: MemoryRequest, sectors: i32, now: i32): i32 {
    this.cache.write(this.cache.findOrInsert(request), sectors, false);
    return this.writePast(request, sectors, now);
  }

  writePast(request: MemoryRequest, sectors: i32, now: i32): i32 {
    const landed = interconnect.write(request, sectors, this.sendWrite(request, sectorsIn(sectors), now));
    this.writes.push(landed);
    return landed;
  }

  /** Global atomics run in L2. Every lane's operand travels there. */
  atomic(request: MemoryRequest, sectors: i32, depth: i32, now: i32): i32 {
    const slot = this.cache.find(request);
    if (slot !== MISS) this.cache.invalidate(slot, sectors);
    const sent = this.sendWrite(request, later(sectorsIn(sectors), depth >> 3), now);
    const ready = interconnect.atomic(request, sectors, depth, sent);
    this.writes.push(ready);
    return ready;
  }

  private fetch(request: MemoryRequest, sectors: i32, now: i32): i32 {
    const cache = this.cache;
    const slot = cache.findOrInsert(request);
    const missing = cache.missing(slot, sectors);
    const present = cache.readyAt(slot, sectors, now);
    // Local memory has the negative lines.
    if (request.line >= 0) request.traffic.l1SectorHits += sectorsIn(sectors ^ missing);
    if (missing === 0) return present;
    const ready = this.readPast(request, missing, now);
    cache.fill(slot, missing, now, ready);
    return later(present, ready);
  }

  /** A load that plug-ins see. */
  private readWithHooks(hooks: LoadHooks, request: MemoryRequest, sectors: i32, now: i32): i32 {
    const cache = this.cache;
    const slot = cache.peek(request.line);
    const hit = slot !== MISS && cache.missing(slot, sectors) === 0;
    const bypasses = slot === MISS && hooks.bypasses(request);
    const ready = bypasses ? this.readPast(request, sectors, now) : this.fetch(request, sectors, now);
    for (let i = 0, count = hooks.observe(request, hit); i < count; i++) {
      const line = numbers.lineAt(hooks.prefetchAddress(i));
      if (cache.peek(line) === MISS) this.fetch(prefetchRequest.follow(request, line), WHOLE_LINE, now);
    }
    return ready;
  }

  private sendWrite(request: MemoryRequest, sectorCount: i32, now: i32): i32 {
    return this.send(request, this.writes, WRITE_CYCLES_PER_SECTOR * max(LEAST_WRITE_SECTORS, sectorCount), now);
  }

  private send(request: MemoryRequest, port: Port, cycles: f64, now: i32): i32 {
    this.blockedUntil = later(this.blockedUntil, port.roomAt);
    const start = Math.max(later(now, this.blockedUntil), port.freeAt);
    port.freeAt = start + Math.max(cycles, this.tlb.translate(request.line));
    request.traffic.l2Requests++;
    return i32(start);
  }
}
