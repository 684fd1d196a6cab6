/** One launch of a kernel: its blocks run one at a time, and side by side only where one waits for another. */
import type { Dim3 } from '../../../src-shared/kernel';
import type { KernelWriter } from '../../trace/kernel-writer';
import { volume } from '../../trace/model';
import type { Program } from '../program/model';
import { Cluster } from './cluster';
import type { Device } from './device';
import { KernelFault } from './fault';
import { lowestLane } from './lanes';
import { Recorder } from './recorder';
import { SM_COUNT, WARPS_PER_SM } from './special-registers';
import type { Warp } from './warp';

export interface LaunchSettings {
  /** From 1. */
  number: number;
  grid: Dim3;
  block: Dim3;
  cluster: Dim3;
  dynamicSharedBytes: number;
  parameters: Uint8Array;
  instructionLimit: number;
}

/** What the register files of waiting blocks may take of the host's memory. */
const MAX_RESIDENT_BYTES = 1 << 30;

export class Launch implements LaunchSettings {
  readonly number: number;
  readonly grid: Dim3;
  readonly block: Dim3;
  readonly cluster: Dim3;
  readonly dynamicSharedBytes: number;
  readonly parameters: Uint8Array;
  readonly instructionLimit: number;
  readonly recorder: Recorder;
  /** The first fault of a kind that a card would run through. */
  warning: KernelFault | undefined = undefined;
  private executedSinceBlockEnded = 0;

  constructor(
    readonly device: Device,
    readonly program: Program,
    settings: LaunchSettings,
    private readonly writer: KernelWriter,
  ) {
    this.number = settings.number;
    this.grid = settings.grid;
    this.block = settings.block;
    this.cluster = settings.cluster;
    this.dynamicSharedBytes = settings.dynamicSharedBytes;
    this.parameters = settings.parameters;
    this.instructionLimit = settings.instructionLimit;
    this.recorder = new Recorder(writer);
  }

  /** Throws `KernelFault`. `onProgress` gets the share of the blocks that have ended. */
  run(onProgress: (fraction: number) => void): void {
    const { memory } = this.device;
    const { top } = memory;
    memory.bytes(this.device.parameters).set(this.parameters);
    const total = volume(this.grid) / volume(this.cluster);
    const spare = [new Cluster(this)];
    const maxWaiting = this.maxResidentWarps() / spare[0].warps.length;
    let waiting: Cluster[] = [];
    let ended = 0;
    const runs = (cluster: Cluster): boolean => {
      if (!cluster.run()) return true;
      spare.push(cluster);
      this.executedSinceBlockEnded = 0;
      onProgress(++ended / total);
      return false;
    };
    for (let next = 0; ended < total;) {
      if (next < total && waiting.length < maxWaiting) {
        const cluster = spare.pop() ?? new Cluster(this);
        cluster.start(next++);
        if (runs(cluster)) waiting.push(cluster);
      } else waiting = waiting.filter(runs);
      if (waiting.length === 0) this.writer.endBlocks();
    }
    memory.top = top;
  }

  /** Counts a warp's turn against the limit. */
  spend(warp: Warp, instructions: number): void {
    // A turn that only finds a gate shut counts too, so that a wait with no end meets the limit.
    this.executedSinceBlockEnded += instructions + 1;
    if (this.executedSinceBlockEnded <= this.instructionLimit || warp.live === 0) return;
    const { mask } = warp.paths.reduce((first, path) => (path.rank < first.rank ? path : first));
    const limit = this.instructionLimit.toLocaleString('en-US');
    const what = `is still running after ${limit} warp instructions in which no block has ended`;
    throw new KernelFault('instruction-limit', warp, lowestLane(mask), what);
  }

  private maxResidentWarps(): number {
    const { registerFile, stackBytes } = this.program;
    return Math.min(SM_COUNT * WARPS_PER_SM, MAX_RESIDENT_BYTES / (registerFile.sizeBytes + 32 * stackBytes));
  }
}
