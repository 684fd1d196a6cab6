import { Access, CODE_LINE_BYTES, CONSTANT_LINES } from '../../codes';
import { later } from '../cycles';
import * as gpu from '../gpu';
import { interconnect } from '../memory/interconnect';
import { MemoryRequest } from '../memory/request';
import type { Traffic } from '../traffic';

/** Code lies apart from all data: local memory has the negative lines above this, and global memory the others. */
const FIRST_CODE_LINE = -0x3ff00000;
const MAX_PREFETCH_LINES = 16;
const TRICKLING_LINES = 16;
const PRELOADED_LINES = (gpu.fetch.preloadBytes / CODE_LINE_BYTES) | 0;

/** Lines of one kernel's code, evicted in the order in which they came. */
class CodeLines {
  /** For each line: its number in the order of fills, and when it arrives. */
  private states: StaticArray<i32> = new StaticArray<i32>(0);
  private fills: i32 = 0;

  constructor(private readonly capacity: i32) {}

  clear(): void {
    this.states.fill(0);
    this.fills = 0;
  }

  reserve(lines: i32): void {
    const words = 2 * (lines + MAX_PREFETCH_LINES);
    if (this.states.length >= words) return;
    const states = new StaticArray<i32>(2 * words);
    for (let at = 0; at < this.states.length; at++) states[at] = this.states[at];
    this.states = states;
  }

  has(line: i32): boolean {
    const fill = this.states[2 * line];
    return fill > 0 && this.fills - fill < this.capacity;
  }

  readyAt(line: i32): i32 {
    return this.states[2 * line + 1];
  }

  fill(line: i32, readyAt: i32): void {
    this.states[2 * line] = ++this.fills;
    this.states[2 * line + 1] = readyAt;
  }
}

/** The instruction cache that a cluster's SMs share. A launch preloads the start of the kernel into it. */
export class ClusterCodeCache {
  private readonly lines: CodeLines = new CodeLines((gpu.fetch.clusterBytes / CODE_LINE_BYTES) | 0);
  private readonly wasRead: StaticArray<boolean> = new StaticArray<boolean>(PRELOADED_LINES);
  private readonly request: MemoryRequest;
  private firstLine: i32 = 0;
  private startCycle: i32 = 0;

  constructor(cluster: i32) {
    this.request = new MemoryRequest(Access.code, 0, cluster);
  }

  /** `place` tells one kernel's code from another's in L2. */
  beginLaunch(place: i32, startCycle: i32, traffic: Traffic): void {
    this.lines.clear();
    this.wasRead.fill(false);
    this.startCycle = startCycle;
    this.request.traffic = traffic;
    this.firstLine = FIRST_CODE_LINE + (place << 18);
  }

  reserve(lines: i32): void {
    this.lines.reserve(lines);
  }

  read(line: i32, now: i32): i32 {
    const lines = this.lines;
    if (!lines.has(line)) {
      const isPreloaded = line < PRELOADED_LINES && !this.wasRead[line];
      this.request.line = this.firstLine + line;
      this.request.cycle = now;
      const fetched = interconnect.readCode(this.request, now);
      if (isPreloaded) this.wasRead[line] = true;
      lines.fill(line, isPreloaded ? this.startCycle + this.preloadCycles(line) : fetched);
    }
    return later(now, lines.readyAt(line));
  }

  /** A kernel starts before its code is all there: the first lines trickle in, and the rest come together. */
  private preloadCycles(line: i32): i32 {
    const trickling = ((gpu.fetch.preloadLatency * min(line, TRICKLING_LINES)) / TRICKLING_LINES) | 0;
    return later(0, gpu.fetch.startLatency - gpu.fetch.latency) + trickling;
  }
}

/** An SM's caches of instructions and constants. Methods return when the line is there. */
export class CodeCache {
  private readonly lines: CodeLines = new CodeLines((gpu.fetch.smBytes / CODE_LINE_BYTES) | 0);
  /** Operands and `LDC` have a cache each. 0 marks a line that has not been asked for. */
  private readonly constantReadyAt: StaticArray<i32> = new StaticArray<i32>(2 * CONSTANT_LINES);
  private portFreeAt: i32 = 0;
  /** When the launch's parameters have reached the cluster. */
  private constantsFrom: i32 = 0;

  constructor(private readonly cluster: ClusterCodeCache) {}

  beginLaunch(startCycle: i32): void {
    this.constantsFrom = startCycle + gpu.constant.startLatency;
    this.lines.clear();
    this.constantReadyAt.fill(0);
    this.portFreeAt = 0;
  }

  reserve(lines: i32): void {
    this.lines.reserve(lines);
    this.cluster.reserve(lines);
  }

  instruction(line: i32, now: i32): i32 {
    const lines = this.lines;
    const last = line + gpu.fetch.prefetchLines;
    if (gpu.fetch.perfect) return 0;
    if (lines.has(line) && lines.has(last)) return lines.readyAt(line);
    // A demand goes ahead of the prefetches of a path that was not taken.
    if (!lines.has(line)) this.portFreeAt = 0;
    for (let next = line; next <= last; next++) {
      if (lines.has(next)) continue;
      const start = later(this.cluster.read(next, now), this.portFreeAt);
      this.portFreeAt = start + gpu.fetch.interval;
      lines.fill(next, start + gpu.fetch.latency);
    }
    return lines.readyAt(line);
  }

  operand(line: i32, now: i32): i32 {
    return this.constant(line, now);
  }

  loadedConstant(line: i32, now: i32): i32 {
    return this.constant(CONSTANT_LINES + line, now);
  }

  private constant(at: i32, now: i32): i32 {
    if (gpu.fetch.perfect) return 0;
    const readyAt = this.constantReadyAt;
    if (readyAt[at] === 0) readyAt[at] = later(now, this.constantsFrom) + gpu.constant.missLatency;
    return readyAt[at];
  }
}
