import type { Dim3 } from '../../../src-shared/kernel';
import { volume } from '../../trace/model';
import { Barriers } from './barriers';
import type { Cluster } from './cluster';
import { LANES } from './lanes';
import { type Allocation, SHARED_START } from './memory';
import { Warp } from './warp';

/** A thread block's warps, barriers and shared memory. One object serves block after block. */
export class Block {
  /** Linear, with x fastest. */
  id = 0;
  position: Dim3 = [0, 0, 0];
  /** The index in memory of shared address 0, and the first shared address past the end. */
  readonly sharedStart: number;
  readonly sharedEnd: number;
  readonly barriers = new Barriers();
  readonly warps: Warp[];

  constructor(
    readonly cluster: Cluster,
    readonly rank: number,
  ) {
    const { launch } = cluster;
    this.sharedEnd = launch.program.staticSharedEnd + launch.dynamicSharedBytes;
    this.sharedStart = launch.device.memory.reserve(this.sharedEnd);
    this.warps = Array.from({ length: Math.ceil(volume(launch.block) / LANES) }, (_, index) => new Warp(this, index));
  }

  start(position: Dim3): void {
    const { grid, block } = this.cluster.launch;
    this.position = position;
    this.id = position[0] + grid[0] * (position[1] + grid[1] * position[2]);
    this.barriers.start(this.warps.length);
    for (const warp of this.warps) warp.start(volume(block) - warp.index * LANES);
  }

  /** What a diagnosis calls the shared memory at or before an address. */
  sharedVariableNear(address: number): Allocation {
    const variables = this.cluster.launch.program.sharedVariables;
    const variable = variables.findLast(({ start }) => start <= address) ?? variables.at(0);
    const start = variable?.start ?? SHARED_START;
    const name = variable ? `${variable.sizeBytes ? '' : 'dynamic '}shared variable ${variable.name}` : 'shared memory';
    return { name, start, end: variable?.sizeBytes ? start + variable.sizeBytes : this.sharedEnd, elementBytes: 1 };
  }
}
