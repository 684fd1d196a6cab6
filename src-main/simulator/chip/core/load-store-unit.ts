import { joinAddress, popcount } from '../../../trace/bits';
import type { Coalescer } from '../../../trace/coalescer';
import { ADDRESS_BULK, ADDRESS_NONE, ADDRESS_STRIDED, isInWindow } from '../../../trace/layout';
import type { RecordCursor } from '../../../trace/record-cursor';
import type { SharedBanks } from '../../../trace/shared-banks';
import { Access, Kind, Space } from '../../codes';
import { later } from '../cycles';
import * as gpu from '../gpu';
import type { Launch } from '../launch';
import type { L1 } from '../memory/l1';
import { type MemoryRequest, WHOLE_LINE } from '../memory/request';
import type { Operation } from '../operation';
import { BulkLines } from './bulk-lines';
import type { Scoreboard } from './scoreboard';
import type { Warp } from './warp';

const TAGS_PER_CYCLE = 4;
/** A sub-core takes in 64 bytes a cycle, so each further pass delays a result by two. */
const PASS_LATENCY = 2;
/** Local memory is numbered downwards from here, 16 KB a thread. */
const FIRST_LOCAL_LINE = -2;
const LOCAL_LINES_PER_WARP = 4096;
const LOCAL_WARPS = 200_000;

const bulkLines = new BulkLines();
const addresses = new Float64Array(32);

/** The space of a record's access. A generic one goes by its first lane. */
export function spaceOf(operation: Operation, record: RecordCursor, launch: Launch): Space {
  if (operation.space !== Space.generic) return operation.space;
  const address = joinAddress(record.words[record.addressAt], record.words[record.addressAt + 1]);
  if (isInWindow(address, launch.sharedBase)) return Space.shared;
  return isInWindow(address, launch.localBase) ? Space.local : Space.global;
}

/**
 * The pipe that an SM's shared memory and L1 have in common. It takes instructions in order, and spends a cycle on
 * each pass through the banks. Methods return when the result can be used.
 */
export class LoadStoreUnit {
  /** When the last instruction has passed, counted in passes. */
  private freePass: i64 = 0;
  /** The passes that warpgroup products have still to make, evenly from one cycle until another. */
  private productPasses: i32 = 0;
  private productsFrom: i32 = 0;
  private productsUntil: i32 = 0;
  private bulkFreeAt: i32 = 0;

  constructor(
    private readonly l1: L1,
    private readonly scoreboard: Scoreboard,
    private readonly request: MemoryRequest,
  ) {}

  restartClock(): void {
    this.freePass = 0;
    this.bulkFreeAt = this.productPasses = this.productsUntil = 0;
  }

  /** Takes the pipe for some passes, and returns the cycle of the first. */
  occupy(passes: i32, now: i32): i32 {
    if (this.productPasses > 0) this.passProducts(now);
    const first = max(i64(now) * gpu.lsu.passesPerCycle, this.freePass);
    this.freePass = first + passes;
    return i32(gpu.lsu.passesPerCycle === 1 ? first : first / gpu.lsu.passesPerCycle);
  }

  /** Products read their matrices while they run, and instructions get the passes that they leave. */
  feedProduct(passes: i32, now: i32, end: i32): void {
    if (this.productPasses > 0) this.passProducts(now);
    this.productPasses += passes;
    this.productsFrom = now;
    this.productsUntil = later(this.productsUntil, end);
  }

  private passProducts(now: i32): void {
    const passes = this.productPasses;
    const from = this.productsFrom;
    const until = this.productsUntil;
    const due = now >= until ? passes : now <= from ? 0 : i32((i64(passes) * (now - from)) / (until - from));
    if (due <= 0) return;
    this.freePass = max(this.freePass, i64(from) * gpu.lsu.passesPerCycle) + due;
    this.productPasses -= due;
    this.productsFrom = now;
  }

  /** An instruction that only passes through, such as a shuffle. */
  pass(warp: Warp, operation: Operation, passes: i32, now: i32): i32 {
    return this.enter(warp, operation, passes, now) + passes - 1 + operation.latency;
  }

  access(warp: Warp, operation: Operation, now: i32): i32 {
    const addressForm = warp.addressForm;
    if (warp.mask === 0 || addressForm === ADDRESS_NONE || addressForm === ADDRESS_BULK) {
      return this.pass(warp, operation, 1, now);
    }
    const launch = warp.tenancy.launch;
    const space = spaceOf(operation, warp, launch);
    if (space === Space.shared) return this.accessShared(warp, operation, launch.seat.banks, now);
    const coalescer = launch.seat.coalescer;
    if (space === Space.global) coalescer.coalesceGlobal(warp, operation.widthBytes);
    else coalescer.coalesceLocal(warp, operation.widthBytes, this.firstLocalLine(warp), LOCAL_LINES_PER_WARP);
    return this.accessLines(warp, operation, space === Space.local, coalescer, now);
  }

  /** The tensor memory accelerator moves whole lines between L2 and shared memory. */
  bulkCopy(warp: Warp, operation: Operation, now: i32): i32 {
    const start = later(this.enter(warp, operation, 1, now), this.bulkFreeAt);
    this.bulkFreeAt = start + gpu.copy.bulkInterval;
    if (warp.addressForm !== ADDRESS_BULK) return start + gpu.l2.latency;
    const request = this.requestFor(warp, operation, operation.bypasses ? Access.store : Access.load, start);
    let done = start;
    for (bulkLines.begin(warp); bulkLines.next();) {
      request.line = bulkLines.line;
      request.traffic.lines++;
      operation.lines++;
      if (operation.bypasses) this.l1.writePast(request, bulkLines.sectors, start);
      else done = later(done, this.l1.readPast(request, bulkLines.sectors, start));
    }
    // A program awaits a store only until its shared memory has been read, and can be used again.
    return (operation.bypasses ? later(start, this.l1.sentAt) : done) + operation.latency;
  }

  private accessShared(warp: Warp, operation: Operation, banks: SharedBanks, now: i32): i32 {
    banks.access(warp, operation.widthBytes, operation.laneMask, operation.sharing);
    const passes = later(1, banks.wavefronts);
    const start = this.enter(warp, operation, passes, now);
    warp.sharedDoneAt = start + passes;
    operation.bankPasses += passes;
    return start + PASS_LATENCY * (passes - 1) + gpu.shared.latency;
  }

  /** Takes the coalesced lines through the tag stage, and those that L1 cannot serve on to L2. */
  private accessLines(warp: Warp, operation: Operation, isLocal: boolean, coalescer: Coalescer, now: i32): i32 {
    const passes = passesOf(coalescer);
    const held = operation.kind === Kind.asyncCopy ? copyPasses(operation, passes, coalescer.lineCount) : passes;
    operation.bankPasses += held;
    operation.lines += coalescer.lineCount;
    const start = this.enter(warp, operation, later(held, gpu.lsu.interval), now);
    const access = operation.access;
    const traffic = this.requestFor(warp, operation, access, start).traffic;
    const l1SectorHits = traffic.l1SectorHits;
    traffic.lines += coalescer.lineCount;
    const isCached = isLocal || gpu.l1.enabled;
    const there =
      access === Access.load
        ? this.load(coalescer, isLocal || (isCached && !operation.bypasses), start)
        : this.write(warp, coalescer, access === Access.atomic ? deepestAddress(warp) : 0, isCached, start);
    // The hit rate is that of global loads.
    if (operation.kind === Kind.texture) traffic.l1SectorHits = l1SectorHits;
    this.occupy(0, this.l1.blockedUntil);
    if (access === Access.store) return start + passes;
    return later(start + PASS_LATENCY * (passes - 1), there) + operation.latency;
  }

  private firstLocalLine(warp: Warp): i32 {
    const number = this.request.sm * gpu.sm.maxWarps + warp.slot;
    return FIRST_LOCAL_LINE - (number % LOCAL_WARPS) * LOCAL_LINES_PER_WARP;
  }

  private requestFor(warp: Warp, operation: Operation, kind: Access, now: i32): MemoryRequest {
    const request = this.request;
    request.kind = kind;
    request.extraSectors = operation.prefetchesLine ? WHOLE_LINE : 0;
    request.pc = operation.pc;
    request.block = warp.block.number;
    request.warp = warp.number;
    request.round = warp.globalAccesses++;
    request.cycle = now;
    request.traffic = warp.tenancy.launch.traffic;
    return request;
  }

  /** Queues an instruction, and returns the cycle of its first pass. */
  enter(warp: Warp, operation: Operation, passes: i32, now: i32): i32 {
    const start = this.occupy(passes, now);
    warp.subCore.enqueue(operation, start);
    this.scoreboard.reserve(warp.slot, operation.holds, start + gpu.lsu.operandLatency, operation.origin);
    warp.drainedAt = later(warp.drainedAt, start + passes + gpu.lsu.operandLatency);
    return start;
  }

  private load(coalescer: Coalescer, isCached: boolean, now: i32): i32 {
    const l1 = this.l1;
    const request = this.request;
    const lines = coalescer.lines;
    const sectorMasks = coalescer.sectorMasks;
    const lineCount = coalescer.lineCount;
    let there = 0;
    for (let i = 0; i < lineCount; i++) {
      request.line = lines[i];
      there = later(
        there,
        isCached ? l1.read(request, sectorMasks[i], now) : l1.readPast(request, sectorMasks[i], now),
      );
    }
    return there;
  }

  /** `depth` is 0 for a store, and for an atomic the most lanes that name one address. */
  private write(warp: Warp, coalescer: Coalescer, depth: i32, isCached: boolean, now: i32): i32 {
    const l1 = this.l1;
    const request = this.request;
    const lines = coalescer.lines;
    const sectorMasks = coalescer.sectorMasks;
    const lineCount = coalescer.lineCount;
    let landed = 0;
    for (let i = 0; i < lineCount; i++) {
      request.line = lines[i];
      if (depth > 0) landed = later(landed, l1.atomic(request, sectorMasks[i], depth, now));
      else if (isCached) landed = later(landed, l1.write(request, sectorMasks[i], now));
      else landed = later(landed, l1.writePast(request, sectorMasks[i], now));
    }
    warp.writesDoneAt = later(warp.writesDoneAt, landed);
    return landed;
  }
}

/** A byte for each sector of a mask. Adding these counts the lines on each quarter of the banks. */
function bankQuarters(sectors: i32): i32 {
  return (sectors * 0x204081) & 0x01010101;
}

/** Lines pass together as long as their tags can be looked up at once, and their sectors lie in different banks. */
function passesOf(coalescer: Coalescer): i32 {
  const lineCount = coalescer.lineCount;
  if (lineCount === 1) return 1;
  let quarters = 0;
  for (let i = 0; i < min(lineCount, 127); i++) quarters += bankQuarters(coalescer.sectorMasks[i]);
  const deepest = max(max(quarters & 255, (quarters >> 8) & 255), max((quarters >> 16) & 255, quarters >> 24));
  return max(deepest, ((lineCount + TAGS_PER_CYCLE - 1) / TAGS_PER_CYCLE) | 0);
}

/** An asynchronous copy writes shared memory. Unless it bypasses L1, it first reads there, and moves line by line. */
function copyPasses(operation: Operation, readPasses: i32, lineCount: i32): i32 {
  const writePasses = operation.widthBytes >> 2;
  return operation.bypasses ? writePasses : readPasses + max(writePasses, lineCount);
}

/** The most lanes that name one address. */
function deepestAddress(warp: Warp): i32 {
  if (warp.addressForm === ADDRESS_STRIDED) return warp.words[warp.addressAt + 2] === 0 ? popcount(warp.mask) : 1;
  const count = warp.addresses(addresses);
  let deepest = 1;
  for (let first = 0; first + deepest < count; first++) {
    let depth = 1;
    for (let other = first + 1; other < count; other++) depth += addresses[other] === addresses[first] ? 1 : 0;
    deepest = max(deepest, depth);
  }
  return deepest;
}
