import { Coalescer } from '../../trace/coalescer';
import { SharedBanks } from '../../trace/shared-banks';
import { Stall } from '../codes';
import { Activity } from './activity';
import type { Block } from './core/block';
import { ClusterCodeCache } from './core/code-cache';
import type { Tenancy } from './core/tenancy';
import { noteShortLived } from './garbage';
import * as gpu from './gpu';
import { numbers } from './memory/request';
import { Operation } from './operation';
import { Traffic } from './traffic';

const LAUNCH_BYTES = 16_384;
const OPERATION_BYTES = 512;

/** Each launch that runs beside others takes a seat: state that is costly to make, and passes to a later launch. */
export class Seat {
  /** Scratch space, and memos of a launch's address patterns. All SMs share them, as they run in turn. */
  readonly coalescer: Coalescer = new Coalescer(numbers);
  readonly banks: SharedBanks = new SharedBanks();
  readonly clusterCode: ClusterCodeCache[] = [];

  constructor(readonly number: i32) {
    for (let cluster = 0; cluster < gpu.sm.clusters; cluster++) this.clusterCode.push(new ClusterCodeCache(cluster));
  }

  /** Each launch numbers its patterns anew. */
  forgetPatterns(): void {
    this.coalescer.forgetPatterns();
    this.banks.forgetPatterns();
  }
}

/** One launch while the GPU runs it. */
export class Launch {
  /** The kernel's tables, which may grow while it runs. */
  readonly operations: Operation[] = [];
  readonly patterns: i32[][] = [];
  /** The scoreboard slots and lines of code that its operations use. */
  slotCount: i32 = 0;
  codeLines: i32 = 0;
  /** Warp instructions that have been timed, up to the last turn's end. */
  issued: f64 = 0;
  readonly traffic: Traffic;
  readonly tenancies: Tenancy[] = [];
  /** Those that have records or are resident. JavaScript holds their addresses, which alone would not keep them. */
  readonly blocks: Set<Block> = new Set<Block>();
  private readonly slowingProducts: Operation[] = [];

  /** The bases are those of the generic address space's windows. */
  constructor(
    readonly seat: Seat,
    readonly startCycle: i32,
    readonly l1Bytes: i32,
    readonly sharedBase: f64,
    readonly localBase: f64,
  ) {
    this.traffic = new Traffic(new Activity(startCycle));
    noteShortLived(LAUNCH_BYTES);
  }

  get hasSlowedClock(): boolean {
    for (let i = 0; i < this.slowingProducts.length; i++)
      if (this.slowingProducts[i].stalls[Stall.selected] > 0) return true;
    return false;
  }

  addOperation(): void {
    const operation = new Operation(this.operations.length);
    this.operations.push(operation);
    if (operation.slowsClock) this.slowingProducts.push(operation);
    this.codeLines = max(this.codeLines, operation.codeLine + 1);
    noteShortLived(OPERATION_BYTES);
  }
}
