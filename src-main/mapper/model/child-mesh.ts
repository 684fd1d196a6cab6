import type { Boundary } from './traffic';

export interface Served {
  children: number;
  /** Groups that no longer need the parent at all. */
  groups: number;
}

const NONE_SERVED: Served = { children: 0, groups: 0 };

/** The children of one instance of a level, row by row on its mesh, each with its offset into one tensor. */
export class ChildMesh {
  readonly children: number;
  /** Children with the same offset are one group, which one multicast serves. */
  readonly groups: number;
  private readonly offsets = [0];
  private readonly width: number;
  private readonly hasMulticast: boolean;
  private readonly servedByMove = new Map<number, Served>();

  constructor({ spatial, strides, meshWidth, hasMulticast }: Boundary) {
    const { offsets } = this;
    for (const { dimension, bound, step } of spatial) {
      const inner = offsets.length;
      for (let child = inner; child < inner * bound; child++)
        offsets.push(offsets[child - inner] + strides[dimension] * step);
    }
    this.width = meshWidth;
    this.hasMulticast = hasMulticast;
    this.children = offsets.length;
    this.groups = this.groupsAmong(offsets);
  }

  /** Who finds, after all have moved, its new words with a neighbour. Links are used only if they spare the parent. */
  servedByNeighbours(move: number): Served {
    const { offsets, width, children } = this;
    if (Math.abs(move) > offsets[children - 1]) return NONE_SERVED;
    let served = this.servedByMove.get(move);
    if (!served) {
      const unserved = offsets.filter((offset, child) => {
        const holds = (neighbour: number): boolean =>
          neighbour >= 0 && neighbour < children && offsets[neighbour] === offset + move;
        const column = child % width;
        return !(
          (column > 0 && holds(child - 1)) ||
          (column < width - 1 && holds(child + 1)) ||
          holds(child - width) ||
          holds(child + width)
        );
      });
      const groups = unserved.length === children ? 0 : this.groups - this.groupsAmong(unserved);
      served = groups > 0 ? { children: children - unserved.length, groups } : NONE_SERVED;
      this.servedByMove.set(move, served);
    }
    return served;
  }

  private groupsAmong(offsets: number[]): number {
    return this.hasMulticast ? new Set(offsets).size : offsets.length;
  }
}
