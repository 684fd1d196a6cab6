import { Coalescer, LINE_BYTES, lineOf } from '../../trace/coalescer';
import { ADDRESS_BULK, ADDRESS_NONE, ADDRESS_STRIDED, popcount } from '../../trace/layout';
import { type MemoryAccess, spaceOf } from '../../trace/memory-access';
import type { KernelHeader } from '../../trace/model';
import { SharedBanks } from '../../trace/shared-banks';
import type { Gpu } from '../config/parameters';
import type { Operation } from '../decode/operation';
import type { L1 } from '../memory/l1';
import { later } from '../time';
import type { Scoreboard } from './scoreboard';
import type { Warp } from './warp';

const TAGS_PER_CYCLE = 4;
/** A sub-core takes in 64 bytes a cycle, so each further pass delays a result by two. */
const PASS_LATENCY = 2;
/** Local memory is numbered downwards from here, 16 KB a thread. */
const FIRST_LOCAL_LINE = -2;
const LOCAL_LINES_PER_WARP = 4096;
const LOCAL_WARPS = 200_000;
/** For each mask of sectors, a byte for each sector. Adding these counts the lines on each quarter of the banks. */
const BANK_QUARTERS = Int32Array.from({ length: 16 }, (_, mask) => (mask * 0x204081) & 0x01010101);

/** Scratch space and memos of address patterns. All SMs share one, as they run in turn. */
export class AddressUnits {
  readonly coalescer = new Coalescer();
  readonly banks = new SharedBanks();
  readonly addresses = new Float64Array(32);

  constructor(readonly header: KernelHeader) {}
}

/**
 * The pipe that an SM's shared memory and L1 have in common. It takes instructions in order, and spends a cycle on
 * each pass through the banks. Methods return when the result can be used.
 */
export class LoadStoreUnit {
  /** Sectors of global loads that L1 had. */
  globalSectorHits = 0;
  /** When the last instruction has passed, counted in passes. */
  private freePass = 0;
  private readonly passesPerCycle: number;
  private readonly cachesGlobal: boolean;
  private readonly globalInterval: number;
  private readonly operandLatency: number;
  private readonly sharedLatency: number;
  private readonly missLatency: number;

  constructor(
    gpu: Gpu,
    private readonly l1: L1,
    private readonly scoreboard: Scoreboard,
    private units: AddressUnits,
    /** The number of the SM's first warp slot on the GPU. */
    private readonly firstWarp: number,
  ) {
    this.passesPerCycle = gpu['lsu.passesPerCycle'];
    this.cachesGlobal = gpu['l1.enabled'];
    this.globalInterval = gpu['lsu.interval'];
    this.operandLatency = gpu['lsu.operandLatency'];
    this.sharedLatency = gpu['shared.latency'];
    this.missLatency = gpu['l2.latency'];
  }

  beginKernel(units: AddressUnits): void {
    this.units = units;
    this.freePass = this.globalSectorHits = 0;
  }

  /** Takes the pipe for some passes, and returns the cycle of the first. */
  occupy(passes: number, now: number): number {
    const first = later(now * this.passesPerCycle, this.freePass);
    this.freePass = first + passes;
    return (first / this.passesPerCycle) | 0;
  }

  /** An instruction that only passes through, such as a shuffle. */
  pass(warp: Warp, operation: Operation, passes: number, now: number): number {
    return this.enter(warp, operation, passes, now) + passes - 1 + operation.latency;
  }

  access(warp: Warp, operation: Operation, access: MemoryAccess, now: number): number {
    const { addressForm } = warp;
    if (warp.mask === 0 || addressForm === ADDRESS_NONE || addressForm === ADDRESS_BULK) {
      return this.pass(warp, operation, 1, now);
    }
    const { coalescer, banks, header } = this.units;
    const space = spaceOf(access, warp, header);
    if (space === 'shared') {
      banks.access(warp, access);
      const passes = Math.max(1, banks.wavefronts);
      const start = this.enter(warp, operation, passes, now);
      warp.sharedDoneAt = start + passes;
      return start + PASS_LATENCY * (passes - 1) + this.sharedLatency;
    }
    if (space === 'local') {
      const firstLine = FIRST_LOCAL_LINE - ((this.firstWarp + warp.slot) % LOCAL_WARPS) * LOCAL_LINES_PER_WARP;
      coalescer.coalesceLocal(warp, access.widthBytes, firstLine, LOCAL_LINES_PER_WARP);
    } else coalescer.coalesceGlobal(warp, access.widthBytes);

    const passes = this.passesOf(coalescer);
    const held = operation.kind === 'asyncCopy' ? this.copyPasses(operation, access, passes) : passes;
    const start = this.enter(warp, operation, later(held, this.globalInterval), now);
    const cached = space === 'local' || (this.cachesGlobal && !operation.bypasses);
    this.l1.prefetchLines(operation.prefetchesLine);
    const hitsBefore = this.l1.sectorHits;
    const there =
      access.operation === 'load' ? this.load(cached, start) : this.write(warp, access, space === 'local', start);
    if (space === 'global') this.globalSectorHits += this.l1.sectorHits - hitsBefore;
    this.occupy(0, this.l1.blockedUntil);
    if (access.operation === 'store') return start + passes;
    return later(start + PASS_LATENCY * (passes - 1), there) + operation.latency;
  }

  /** The tensor memory accelerator moves whole lines between L2 and shared memory. */
  bulkCopy(warp: Warp, operation: Operation, now: number): number {
    const start = this.enter(warp, operation, 1, now);
    if (warp.addressForm !== ADDRESS_BULK) return start + this.missLatency;
    const { words, addressAt } = warp;
    const bytes = words[addressAt + 1];
    const count = words[addressAt + 2];
    const bytesEach = Math.min(Math.max(1, Math.ceil(bytes / Math.max(1, count))), 1 << 18);
    let done = start;
    for (let i = 0, at = addressAt + 3; i < count; i++, at += 2) {
      const first = lineOf(words[at], words[at + 1]);
      const offset = words[at] & (LINE_BYTES - 1);
      for (let from = offset, end = offset + bytesEach; from < end; from = (from | (LINE_BYTES - 1)) + 1) {
        const line = first + (from >> 7);
        const last = Math.min(end - 1, from | (LINE_BYTES - 1));
        const sectors = (15 << ((from >> 5) & 3)) & (15 >> (3 - ((last >> 5) & 3)));
        const moved = operation.bypasses
          ? this.l1.writePast(line, sectors, start)
          : this.l1.readPast(line, sectors, start);
        done = Math.max(done, moved);
      }
    }
    return done + operation.latency;
  }

  /** Queues an instruction, and returns the cycle of its first pass. */
  private enter(warp: Warp, operation: Operation, passes: number, now: number): number {
    const start = this.occupy(passes, now);
    warp.subCore.enqueue(operation, start);
    this.scoreboard.reserve(warp.slot, operation.holds, start + this.operandLatency, operation.origin);
    warp.drainedAt = later(warp.drainedAt, start + passes + this.operandLatency);
    return start;
  }

  /** Lines pass together as long as their tags can be looked up at once, and their sectors lie in different banks. */
  private passesOf({ lineCount, sectorMasks }: Coalescer): number {
    if (lineCount === 1) return 1;
    let quarters = 0;
    for (let i = 0; i < Math.min(lineCount, 127); i++) quarters += BANK_QUARTERS[sectorMasks[i]];
    const deepest = Math.max(quarters & 255, (quarters >> 8) & 255, (quarters >> 16) & 255, quarters >> 24);
    return Math.max(deepest, Math.ceil(lineCount / TAGS_PER_CYCLE));
  }

  /** An asynchronous copy writes shared memory. Unless it bypasses L1, it first reads there, and moves line by line. */
  private copyPasses({ bypasses }: Operation, { widthBytes }: MemoryAccess, readPasses: number): number {
    const writePasses = widthBytes >> 2;
    return bypasses ? writePasses : readPasses + Math.max(writePasses, this.units.coalescer.lineCount);
  }

  private load(cached: boolean, now: number): number {
    const { l1 } = this;
    const { lines, sectorMasks, lineCount } = this.units.coalescer;
    let there = 0;
    for (let i = 0; i < lineCount; i++) {
      const ready = cached ? l1.read(lines[i], sectorMasks[i], now) : l1.readPast(lines[i], sectorMasks[i], now);
      if (ready > there) there = ready;
    }
    return there;
  }

  private write(warp: Warp, access: MemoryAccess, isLocal: boolean, now: number): number {
    const { l1 } = this;
    const { lines, sectorMasks, lineCount } = this.units.coalescer;
    const depth = access.operation === 'atomic' ? this.deepestAddress(warp) : 0;
    let landed = 0;
    for (let i = 0; i < lineCount; i++) {
      if (depth > 0) landed = later(landed, l1.atomic(lines[i], sectorMasks[i], depth, now));
      else if (isLocal || this.cachesGlobal) landed = later(landed, l1.write(lines[i], sectorMasks[i], now));
      else landed = later(landed, l1.writePast(lines[i], sectorMasks[i], now));
    }
    warp.writesDoneAt = later(warp.writesDoneAt, landed);
    return landed;
  }

  /** The most lanes that name one address. */
  private deepestAddress(warp: Warp): number {
    if (warp.addressForm === ADDRESS_STRIDED) return warp.words[warp.addressAt + 2] === 0 ? popcount(warp.mask) : 1;
    const { addresses } = this.units;
    const sorted = addresses.subarray(0, warp.addresses(addresses)).sort();
    let deepest = 1;
    for (let i = 1; i < sorted.length; i++) if (i >= deepest && sorted[i] === sorted[i - deepest]) deepest++;
    return deepest;
  }
}
