import type { Clock } from './clock';
import { CostToGo } from './cost-to-go';
import type { Incumbent } from './incumbent';
import { Layouts } from './layouts';
import { ENERGY } from './measures';
import type { Space } from './space';

/** What the searches over frames and over nests share. */
export interface SearchState {
  space: Space;
  clock: Clock;
  incumbent: Incumbent;
  costToGo: CostToGo;
  layouts: Layouts;
  /** The measures worth the cost of a tight bound: energy, and the ports that have been seen to slow a mapping down. */
  trackedMeasures: Set<number>;
}

export function startSearch(space: Space, clock: Clock, incumbent: Incumbent): SearchState {
  const costToGo = new CostToGo(space, clock);
  return { space, clock, incumbent, costToGo, layouts: new Layouts(space, clock), trackedMeasures: new Set([ENERGY]) };
}
