/** Sets of lanes are 32-bit masks. */
import { lowestLane } from '../../trace/bits';

export const LANES = 32;
export const ALL_LANES = -1;
export const WARPS_PER_GROUP = 4;

/** For paths that are not hot. */
export function lanesOf(mask: number): number[] {
  const lanes = [];
  for (let rest = mask; rest !== 0; rest &= rest - 1) lanes.push(lowestLane(rest));
  return lanes;
}

/** Splits the lanes by a value of theirs. */
export function groupLanes<Key>(mask: number, keyOf: (lane: number) => Key): Map<Key, number> {
  const groups = new Map<Key, number>();
  for (let rest = mask; rest !== 0; rest &= rest - 1) {
    const key = keyOf(lowestLane(rest));
    groups.set(key, (groups.get(key) ?? 0) | (rest & -rest));
  }
  return groups;
}
