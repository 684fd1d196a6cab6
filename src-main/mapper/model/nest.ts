import { iterations, type Design, type MappedLoop, type Mapping } from '../design';
import type { SteppedLoop } from './traffic';

export interface NestedLevel {
  /** The extents of a child's tile, of all children's tiles together, and of the level's own tile. */
  childExtents: number[];
  meshExtents: number[];
  extents: number[];
  spatial: SteppedLoop[];
  /** Its own temporal loops and those of all outer levels. */
  temporal: SteppedLoop[];
  children: number;
  usedInstances: number;
}

/** What follows from a mapping's loops at each level, whatever the tensor. */
export function unfoldNest({ problem }: Design, mapping: Mapping): NestedLevel[] {
  const extents = problem.bounds.map(() => 1);
  const stepped = ({ dimension, bound }: MappedLoop): SteppedLoop => {
    const step = extents[dimension];
    extents[dimension] *= bound;
    return { dimension, bound, step };
  };
  const levels = mapping.map((level) => {
    const childExtents = [...extents];
    const spatial = level.spatial.map(stepped);
    const meshExtents = [...extents];
    const temporal = level.temporal.map(stepped);
    return {
      childExtents,
      meshExtents,
      extents: [...extents],
      spatial,
      temporal,
      children: iterations(spatial),
      usedInstances: 1,
    };
  });
  for (let index = levels.length - 2; index >= 0; index--) {
    const parent = levels[index + 1];
    levels[index].temporal.push(...parent.temporal);
    levels[index].usedInstances = parent.usedInstances * parent.children;
  }
  return levels;
}
