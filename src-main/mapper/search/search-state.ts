import type { Clock } from './clock';
import type { CostToGo } from './cost-to-go';
import type { Incumbent } from './incumbent';
import type { Space } from './space';

/** What the searches over frames and over nests share. */
export interface SearchState {
  space: Space;
  clock: Clock;
  incumbent: Incumbent;
  costToGo: CostToGo;
  /** The measures worth the cost of a tight bound: energy, and the ports that have been seen to slow a mapping down. */
  trackedMeasures: Set<number>;
}
