import { lowestLane } from '../../../trace/bits';
import { Access } from '../../codes';
import { NEVER } from '../../time';
import { LEAST_BIN_CYCLES } from '../activity';
import { later, sooner } from '../cycles';
import * as dispatcher from '../dispatcher';
import * as gpu from '../gpu';
import type { Launch } from '../launch';
import { L1 } from '../memory/l1';
import { MemoryRequest } from '../memory/request';
import type { Block } from './block';
import { CodeCache } from './code-cache';
import { ExecutionUnits } from './execution-units';
import { LoadStoreUnit } from './load-store-unit';
import { Scoreboard } from './scoreboard';
import { SubCore } from './sub-core';
import { Tenancy } from './tenancy';
import { Warp } from './warp';

export function clusterOf(sm: i32): i32 {
  return ((sm * gpu.sm.clusters) / gpu.sm.count) | 0;
}

/** A streaming multiprocessor: sub-cores around one L1 and one barrier unit. It can hold blocks of several launches. */
export class Sm {
  /** Nothing issues before this cycle. */
  nextCycle: i32 = NEVER;
  /** Whether it has had a block in this busy period. */
  isBusy: boolean = false;
  readonly scoreboard: Scoreboard;
  readonly units: ExecutionUnits;
  private residentBlocks: i32 = 0;
  private readonly l1: L1;
  private readonly subCores: StaticArray<SubCore> = new StaticArray<SubCore>(gpu.sm.subCores);
  /** Of the launches that have used it and are still running. */
  private readonly tenancies: Tenancy[] = [];
  /** By slot, made on first use. Slot s belongs to sub-core s modulo their number. */
  private readonly warps: StaticArray<Warp | null> = new StaticArray<Warp | null>(gpu.sm.maxWarps);
  private readonly isTaken: StaticArray<boolean> = new StaticArray<boolean>(gpu.sm.maxWarps);
  /** By seat. Launches that run side by side do not evict each other's code. */
  private readonly codeCaches: Map<i32, CodeCache> = new Map<i32, CodeCache>();

  constructor(private readonly id: i32) {
    const l1 = new L1();
    const scoreboard = new Scoreboard();
    const request = new MemoryRequest(Access.load, id, clusterOf(id));
    this.l1 = l1;
    this.scoreboard = scoreboard;
    this.units = new ExecutionUnits(new LoadStoreUnit(l1, scoreboard, request), scoreboard);
    for (let i = 0; i < gpu.sm.subCores; i++) this.subCores[i] = new SubCore(this);
  }

  restartClock(): void {
    this.isBusy = true;
    this.l1.restartClock();
    this.units.restartClock();
    for (let i = 0; i < gpu.sm.subCores; i++) this.subCores[i].restartClock();
  }

  /** Before a launch's first block here. */
  admit(launch: Launch): Tenancy {
    const seat = launch.seat;
    if (!this.codeCaches.has(seat.number))
      this.codeCaches.set(seat.number, new CodeCache(seat.clusterCode[clusterOf(this.id)]));
    const tenancy = new Tenancy(launch, this, this.codeCaches.get(seat.number) as CodeCache);
    tenancy.code.beginLaunch(launch.startCycle);
    if (this.residentBlocks === 0) this.l1.empty(launch.l1Bytes);
    this.tenancies.push(tenancy);
    launch.tenancies.push(tenancy);
    return tenancy;
  }

  dismiss(tenancy: Tenancy): void {
    this.tenancies.splice(this.tenancies.indexOf(tenancy), 1);
  }

  /** The block's warps start one a cycle. `present` has a bit for each. Returns false if too few slots are free. */
  start(tenancy: Tenancy, block: Block, present: i32, start: i32): boolean {
    block.startCycle = block.endCycle = start;
    for (let rest = present, slot = 0; rest !== 0; rest &= rest - 1, block.liveWarps++) {
      while (slot < gpu.sm.maxWarps && this.isTaken[slot]) slot++;
      if (slot === gpu.sm.maxWarps) return false;
      const known = this.warps[slot];
      const warp = known ? known : new Warp(slot, this.subCores[slot % gpu.sm.subCores], tenancy, block);
      this.warps[slot] = warp;
      this.isTaken[slot] = true;
      this.scoreboard.clear(slot);
      warp.begin(tenancy, block, lowestLane(rest), start + block.warps.length);
      block.warpCycles -= warp.chargedUntil;
      block.warps.push(warp);
    }
    tenancy.blocks.push(block);
    this.residentBlocks++;
    for (let i = 0; i < block.warps.length; i++) block.warps[i].subCore.admit(block.warps[i]);
    this.nextCycle = sooner(this.nextCycle, start);
    return true;
  }

  /** Runs a bin of the launches' timelines at a time. */
  runUntil(end: i32): void {
    while (this.nextCycle < end) {
      const from = this.nextCycle;
      this.runSubCores(sooner(end, from - (from % LEAST_BIN_CYCLES) + LEAST_BIN_CYCLES));
      for (let i = 0; i < this.tenancies.length; i++) this.tenancies[i].chart(from);
    }
  }

  retire(warp: Warp, endCycle: i32): void {
    const block = warp.block;
    block.warpCycles += endCycle;
    block.endCycle = later(block.endCycle, endCycle);
    if (--block.liveWarps > 0) {
      this.units.barriers.warpExited(block, endCycle);
      return this.units.freeIfStuck(block, endCycle);
    }

    warp.tenancy.release(block);
    this.residentBlocks--;
    for (let i = 0; i < block.warps.length; i++) this.isTaken[block.warps[i].slot] = false;
    dispatcher.blockEnded(block, block.startCycle, block.endCycle, block.warpCycles);
  }

  /** Always runs the sub-core that is furthest behind. */
  private runSubCores(end: i32): void {
    const subCores = this.subCores;
    for (;;) {
      let first = subCores[0];
      let firstAt = first.nextCycle;
      let othersAt = NEVER;
      for (let i = 1; i < gpu.sm.subCores; i++) {
        const subCore = subCores[i];
        const at = subCore.nextCycle;
        othersAt = sooner(othersAt, later(at, firstAt));
        first = at < firstAt ? subCore : first;
        firstAt = sooner(at, firstAt);
      }
      if (firstAt < end) first.run(othersAt, end);
      else if (this.residentBlocks > 0 && firstAt === NEVER) this.breakDeadlock();
      else {
        this.nextCycle = firstAt;
        return;
      }
    }
  }

  private breakDeadlock(): void {
    let now = 0;
    for (let i = 0; i < gpu.sm.subCores; i++) now = later(now, this.subCores[i].freeAt);
    let blocks: Block[] = [];
    for (let i = 0; i < this.tenancies.length; i++) blocks = blocks.concat(this.tenancies[i].blocks);
    for (let i = 0; i < blocks.length; i++) this.units.barriers.breakDeadlock(blocks[i], now);
  }
}
