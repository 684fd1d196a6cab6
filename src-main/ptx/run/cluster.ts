/** Blocks that are sure to run at the same time: usually one. */
import type { Dim3 } from '../../../src-shared/kernel';
import { lowestLane } from '../../trace/bits';
import { volume } from '../../trace/model';
import { KernelFault } from '../machine/fault';
import { coordinateOf } from '../machine/special-registers';
import type { LaunchSettings } from '../machine/warp';
import { Block } from './block';
import { timeOut } from './gates';
import type { Launch } from './launch';
import type { RunningWarp } from './warp';

/** By rank. */
export type Cluster = Block[];

export function createCluster(launch: Launch): Cluster {
  const cluster: Cluster = [];
  while (cluster.length < volume(launch.settings.cluster)) cluster.push(new Block(launch, cluster, cluster.length));
  return cluster;
}

export function startCluster(cluster: Cluster, id: number, { grid, cluster: size }: LaunchSettings): void {
  const clusters: Dim3 = [grid[0] / size[0], grid[1] / size[1], grid[2] / size[2]];
  for (const block of cluster) {
    const along = (axis: number): number =>
      coordinateOf(id, clusters, axis) * size[axis] + coordinateOf(block.rank, size, axis);
    block.start([along(0), along(1), along(2)]);
  }
}

/**
 * For when none of its warps can go on. Says whether one of them polls for something that may come from outside. If not,
 * its waits time out, and where none can, that is a fault.
 */
export function waitsForOutside(cluster: Cluster): boolean {
  const stuck = cluster.flatMap(({ warps }) => warps).filter(({ live }) => live !== 0);
  if (stuck.some(({ paths }) => paths.some(({ state }) => state === 'spinning'))) return true;
  if (stuck.length > 0 && !stuck.map(timeOut).includes(true)) throw deadlock(stuck);
  return false;
}

function deadlock(warps: RunningWarp[]): KernelFault {
  const [first, ...others] = warps
    .flatMap((warp) =>
      warp.paths.map((path) => ({ warp, lane: lowestLane(path.mask), at: path.instruction, state: path.state })),
    )
    .sort((a, b) => Number(b.state === 'waiting') - Number(a.state === 'waiting'));
  const other = others.find(({ at }) => at !== first.at);
  const alone =
    first.state === 'waiting' ? 'for arrivals or bytes that never come' : 'for more threads than the block has left';
  const reason = other
    ? `while ${other.warp.nameOf(other.lane)} waits at ${other.at.opcode} on line ${other.at.line}`
    : alone;
  return new KernelFault('deadlock', first.warp, first.lane, `waits for ever at ${first.at.opcode}, ${reason}`);
}
