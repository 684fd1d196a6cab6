/** Starts the blocks of a launch, and runs those that a block waits for. */
import type { RecordSink } from '../../trace/block-source';
import { volume } from '../../trace/model';
import type { Block } from './block';
import { type Cluster, createCluster, startCluster, waitsForOutside } from './cluster';
import type { Launch } from './launch';

/** The instructions of each warp in a turn that nobody has asked to be short. */
const LONG_TURN = 50_000;

export class Grid {
  private readonly clusterCount: number;
  private startedClusters = 0;
  /** Those with a block that has not ended or has not been handed out, oldest first. */
  private readonly open = new Set<Cluster>();
  private readonly spare: Cluster[] = [];
  /** Started along with their cluster, or because another block waited, and not yet handed out. */
  private readonly unclaimed = new Set<Block>();
  /** What `skipBlocks` has still to start, and what it has started. */
  private toSkip = 0;
  private readonly skipping: Block[] = [];

  /** `leftOver` takes what a block recorded before it turned out to be one that is skipped. */
  constructor(
    private readonly launch: Launch,
    private readonly leftOver: RecordSink,
  ) {
    this.clusterCount = volume(launch.settings.grid) / volume(launch.settings.cluster);
  }

  get hasEnded(): boolean {
    return this.startedClusters === this.clusterCount && this.open.size === 0;
  }

  /** The next block in the order of clusters. It may have run already, and even have ended. */
  next(sink: RecordSink): Block | undefined {
    if (this.unclaimed.size === 0 && !this.startCluster()) return undefined;
    const [block] = this.unclaimed;
    this.unclaimed.delete(block);
    block.outlet.connect(sink);
    this.retire(block);
    return block;
  }

  /** Runs a block by a turn, and first whatever else that takes. */
  advance(block: Block, instructions: number, warp?: number): void {
    let hasAdvanced = this.turn(block, instructions, warp);
    while (block.liveWarps !== 0 && (!hasAdvanced || block.barriers.isOwed)) {
      this.runOthers(block, instructions);
      hasAdvanced = this.turn(block, instructions, warp) || hasAdvanced;
    }
  }

  /** Runs a block by a turn unless it waits for another, and says whether it could. */
  tryAdvance(block: Block, instructions: number): boolean {
    let hasAdvanced = this.turn(block, instructions);
    while (!hasAdvanced && block.liveWarps !== 0 && block.peers.length === 1 && !waitsForOutside(block.peers))
      hasAdvanced = this.turn(block, instructions);
    if (block.liveWarps !== 0 && block.barriers.isOwed) this.advance(block, 1);
    return hasAdvanced;
  }

  skipBlocks(count: number): void {
    const { skipping } = this;
    for (this.toSkip = count; this.toSkip > 0 && this.unclaimed.size > 0; this.toSkip--) {
      const block = this.next(this.leftOver);
      if (!block || block.liveWarps === 0) continue;
      block.outlet.isRecording = false;
      skipping.push(block);
    }
    while (skipping.length > 0 || (this.toSkip > 0 && this.startCluster())) {
      // A block here may have ended and been started anew as one that is recorded.
      for (const block of skipping)
        while (block.liveWarps !== 0 && !block.outlet.isRecording) this.advance(block, LONG_TURN);
      skipping.length = 0;
    }
    this.toSkip = 0;
  }

  /** Leaves whole clusters out. False, and nothing happens, where one has been started and not handed out. */
  passBlocks(count: number): boolean {
    const clusters = count / volume(this.launch.settings.cluster);
    if (this.unclaimed.size > 0 || !Number.isInteger(clusters)) return false;
    this.startedClusters = Math.min(this.clusterCount, this.startedClusters + clusters);
    this.launch.executedSinceBlockEnded = 0;
    return true;
  }

  private turn(block: Block, instructions: number, warp?: number): boolean {
    if (block.liveWarps === 0) return false;
    const hasAdvanced = block.advance(instructions, warp);
    this.retire(block);
    return hasAdvanced;
  }

  /** In widening circles, until something moves: its own warps and cluster, the other blocks, blocks not yet started. */
  private runOthers(waiting: Block, instructions: number): void {
    const cluster = waiting.peers;
    if (this.runCluster(cluster, instructions) || !waitsForOutside(cluster)) return;
    let hasAdvanced = false;
    for (const other of [...this.open]) if (other !== cluster && this.runCluster(other, LONG_TURN)) hasAdvanced = true;
    const { smCount, warpsPerSm } = this.launch.device.facts;
    while (!hasAdvanced && this.open.size * cluster.length * waiting.warps.length < smCount * warpsPerSm) {
      const started = this.startCluster();
      if (!started) return;
      while (this.runCluster(started, LONG_TURN));
      hasAdvanced = started.every(({ liveWarps }) => liveWarps === 0);
    }
  }

  private runCluster(blocks: Cluster, instructions: number): boolean {
    let hasAdvanced = false;
    for (const block of blocks) if (this.turn(block, instructions)) hasAdvanced = true;
    return hasAdvanced;
  }

  private startCluster(): Cluster | undefined {
    if (this.startedClusters === this.clusterCount) return undefined;
    const cluster = this.spare.pop() ?? createCluster(this.launch);
    startCluster(cluster, this.startedClusters++, this.launch.settings);
    this.open.add(cluster);
    for (const block of cluster) {
      block.outlet.reset(this.toSkip === 0);
      if (this.toSkip === 0) this.unclaimed.add(block);
      else {
        this.toSkip--;
        this.skipping.push(block);
      }
    }
    return cluster;
  }

  /** A cluster's state serves the next once all of its blocks have ended and been handed out. */
  private retire(block: Block): void {
    if (block.liveWarps !== 0) return;
    const cluster = block.peers;
    this.launch.executedSinceBlockEnded = 0;
    if (cluster.some((other) => other.liveWarps !== 0 || this.unclaimed.has(other))) return;
    if (this.open.delete(cluster)) this.spare.push(cluster);
  }
}
