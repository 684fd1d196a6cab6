import { Series } from '../../codes';
import { later } from '../cycles';
import { noteShortLived } from '../garbage';
import type { Launch } from '../launch';
import type { Operation } from '../operation';
import type { Block } from './block';
import type { CodeCache } from './code-cache';
import type { Sm } from './sm';

const TENANCY_BYTES = 384;

/** What one launch has on one SM. */
export class Tenancy {
  /** Warp instructions that it has issued: those that the launch's counts still lack, and the others. */
  uncharted: i32 = 0;
  issued: f64 = 0;
  /** Cycles in which the SM held a warp of the launch. */
  activeCycles: i32 = 0;
  private activeUntil: i32 = 0;
  /** The oldest first. */
  readonly blocks: Block[] = [];
  /** Whether an instruction's barrier has always joined one aligned group of warps. */
  readonly joinsOneGroup: Map<Operation, boolean> = new Map<Operation, boolean>();

  constructor(
    readonly launch: Launch,
    readonly sm: Sm,
    readonly code: CodeCache,
  ) {
    noteShortLived(TENANCY_BYTES);
  }

  /** Makes room for the registers and code of instructions that the launch has gained. */
  followTable(): void {
    this.sm.scoreboard.fit(this.launch.slotCount);
    this.code.reserve(this.launch.codeLines);
  }

  /** What has issued since the last call did so in the timeline's bin of this cycle. */
  chart(cycle: i32): void {
    if (this.uncharted === 0) return;
    this.launch.traffic.activity.add(Series.warpInstructions, cycle, this.uncharted);
    this.launch.issued += this.uncharted;
    this.issued += this.uncharted;
    this.uncharted = 0;
  }

  release(block: Block): void {
    const blocks = this.blocks;
    const busyFrom = later(this.activeUntil, blocks[0].startCycle);
    this.activeCycles += later(0, block.endCycle - busyFrom);
    this.activeUntil = later(this.activeUntil, block.endCycle);
    for (let at = blocks.indexOf(block) + 1; at < blocks.length; at++) blocks[at - 1] = blocks[at];
    blocks.pop();
    this.launch.traffic.activity.addBlock(block.startCycle, block.endCycle, block.warpCycles);
    this.launch.blocks.delete(block);
  }
}
