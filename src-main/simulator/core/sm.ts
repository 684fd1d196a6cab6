import type { BlockEntry, KernelReader } from '../../trace/kernel-reader';
import type { Gpu } from '../config/parameters';
import type { Operation } from '../decode/operation';
import type { Program } from '../decode/program';
import type { Interconnect } from '../memory/interconnect';
import { L1 } from '../memory/l1';
import { NEVER } from '../time';
import { Block } from './block';
import { type ClusterCodeCache, CodeCache } from './code-cache';
import { ExecutionUnits } from './execution-units';
import { type AddressUnits, LoadStoreUnit } from './load-store-unit';
import { Scoreboard } from './scoreboard';
import { type SharedUnits, SubCore } from './sub-core';
import { Warp } from './warp';

/** The kernel that an SM works on. */
export interface RunningKernel {
  readonly reader: KernelReader;
  readonly program: Program;
  readonly addressUnits: AddressUnits;
  readonly l1Bytes: number;
  /** The SM has room for another block. */
  blockEnded(sm: Sm, block: Block): void;
  barrierStuck(operation: Operation): void;
  tooManyWarps(): Error;
}

/** A streaming multiprocessor: sub-cores around one L1, one barrier unit and one instruction cache. */
export class Sm implements SharedUnits {
  /** Nothing issues before this cycle. */
  nextCycle = NEVER;
  /** Cycles in which it held a warp. */
  activeCycles = 0;
  readonly code: CodeCache;
  readonly scoreboard: Scoreboard;
  readonly lsu: LoadStoreUnit;
  private activeUntil = 0;
  private readonly l1: L1;
  private readonly units: ExecutionUnits;
  private readonly subCores: SubCore[];
  /** By slot, made on first use. Slot s belongs to sub-core s modulo their number. */
  private readonly warps: (Warp | undefined)[];
  private readonly isTaken: Uint8Array;
  private readonly blocks: Block[] = [];

  constructor(
    gpu: Gpu,
    readonly id: number,
    interconnect: Interconnect,
    clusterCode: ClusterCodeCache[],
    private kernel: RunningKernel,
  ) {
    const slots = gpu['sm.maxWarps'];
    const cluster = Math.floor((id * gpu['sm.clusters']) / gpu['sm.count']);
    this.l1 = new L1(gpu, interconnect, cluster);
    this.code = new CodeCache(gpu, clusterCode[cluster]);
    this.scoreboard = new Scoreboard(slots);
    this.lsu = new LoadStoreUnit(gpu, this.l1, this.scoreboard, kernel.addressUnits, id * slots);
    this.units = new ExecutionUnits(gpu, this.lsu, this.code, this.scoreboard);
    this.subCores = Array.from({ length: gpu['sm.subCores'] }, () => new SubCore(gpu, this));
    this.warps = new Array<Warp | undefined>(slots).fill(undefined);
    this.isTaken = new Uint8Array(slots);
  }

  get issued(): number {
    let issued = 0;
    for (const subCore of this.subCores) issued += subCore.issued;
    return issued;
  }

  beginKernel(kernel: RunningKernel): void {
    this.kernel = kernel;
    this.activeCycles = this.activeUntil = 0;
    this.l1.beginKernel(kernel.l1Bytes);
    this.code.beginKernel();
    this.lsu.beginKernel(kernel.addressUnits);
    this.units.barriers.beginKernel();
    for (const subCore of this.subCores) subCore.beginKernel(kernel.program.operations);
  }

  /** The block's warps start one a cycle. */
  launch(entry: BlockEntry, number: number, start: number): void {
    const { reader, program } = this.kernel;
    const block = new Block(number, start);
    this.code.reserve(program.codeLines);
    for (let at = entry.start, slot = 0; at < entry.end; block.liveWarps++) {
      while (slot < this.isTaken.length && this.isTaken[slot] === 1) slot++;
      if (slot === this.isTaken.length) throw this.kernel.tooManyWarps();
      this.isTaken[slot] = 1;
      const warp = (this.warps[slot] ??= new Warp(slot, this.subCores[slot % this.subCores.length], block));
      this.scoreboard.clear(slot, program.slotCount);
      warp.begin(block, start + block.warps.length);
      block.warpCycles -= warp.chargedUntil;
      block.warps.push(warp);
      at = warp.open(reader, entry, at);
    }
    this.blocks.push(block);
    for (const warp of block.warps) warp.subCore.admit(warp);
    this.nextCycle = Math.min(this.nextCycle, start);
  }

  /** Always runs the sub-core that is furthest behind. */
  runUntil(end: number): void {
    const { subCores } = this;
    for (;;) {
      let first = subCores[0];
      let othersAt = NEVER;
      for (let i = 1; i < subCores.length; i++) {
        const subCore = subCores[i];
        if (subCore.nextCycle < first.nextCycle) {
          othersAt = first.nextCycle;
          first = subCore;
        } else if (subCore.nextCycle < othersAt) othersAt = subCore.nextCycle;
      }
      if (first.nextCycle < end) first.run(othersAt, end);
      else if (this.blocks.length > 0 && first.nextCycle === NEVER) this.breakDeadlock();
      else {
        this.nextCycle = first.nextCycle;
        return;
      }
    }
  }

  execute(warp: Warp, operation: Operation, now: number): void {
    this.units.execute(warp, operation, now);
  }

  retire(warp: Warp, endCycle: number): void {
    const { block } = warp;
    block.warpCycles += endCycle;
    block.endCycle = Math.max(block.endCycle, endCycle);
    if (--block.liveWarps > 0) return this.units.barriers.warpExited(block, endCycle);

    const busyFrom = Math.max(this.activeUntil, this.blocks[0].startCycle);
    this.activeCycles += Math.max(0, block.endCycle - busyFrom);
    this.activeUntil = Math.max(this.activeUntil, block.endCycle);
    this.blocks.splice(this.blocks.indexOf(block), 1);
    for (const { slot } of block.warps) this.isTaken[slot] = 0;
    this.kernel.blockEnded(this, block);
  }

  private breakDeadlock(): void {
    const now = Math.max(...this.subCores.map(({ freeAt }) => freeAt));
    for (const block of [...this.blocks]) {
      const operation = this.units.barriers.breakDeadlock(block, now);
      if (operation) this.kernel.barrierStuck(operation);
    }
  }
}
