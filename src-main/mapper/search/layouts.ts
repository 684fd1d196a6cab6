import { entryOf } from '../../../src-shared/collections';
import { has, type Layout } from '../design';
import { ChildMesh } from '../model/child-mesh';
import type { Clock } from './clock';
import type { Space } from './space';
import { layoutsOf, type Spread } from './spreads';
import { gcd } from './tensor-reuse';

/** The layouts of the spreads that the search comes to look at closely, and what they allow. */
export class Layouts {
  private readonly bySpread = new Map<Spread, Layout[]>();
  private readonly fewestGroups = new Map<string, number>();

  constructor(
    private readonly space: Space,
    private readonly clock: Clock,
  ) {}

  of(level: number, spread: Spread): Layout[] {
    const { design, constraints } = this.space;
    return entryOf(this.bySpread, spread, () => [
      ...layoutsOf(spread.factors, design.architecture.levels[level], constraints.levels[level].spatial),
    ]);
  }

  /**
   * Where a level's children bypass a tensor, the model credits the average multicast among those that links leave
   * unserved. This is the fewest groups that such an average can stand for, over every layout and move.
   */
  leastGroups(level: number, spread: Spread, tensor: number, childShape: number): number {
    const { lattice, reuse, design } = this.space;
    const { plain, windows, strides } = reuse[tensor];
    // Only the ratio of two steps within one window decides which offsets meet.
    const steps = spread.factors.map(() => 1);
    for (const [a, b] of windows.filter((window) => window.every((term) => spread.factors[term.dimension] > 1))) {
      const [stepA, stepB] = [a, b].map(({ dimension }) => lattice.extent(childShape, dimension));
      steps[a.dimension] = stepA / gcd(stepA, stepB);
      steps[b.dimension] = stepB / gcd(stepA, stepB);
    }
    return entryOf(this.fewestGroups, `${level} ${spread.shape} ${tensor} ${steps.join()}`, () => {
      const meshWidth = design.architecture.levels[level].fanoutX;
      let least = spread.children;
      for (const layout of this.of(level, spread)) {
        this.clock.tick(spread.children);
        const spatial = layout.spatial.map(({ dimension, bound }) => ({ dimension, bound, step: steps[dimension] }));
        const mesh = new ChildMesh({ spatial, strides, meshWidth, hasMulticast: true });
        // A temporal loop never moves a tile by less than the whole mesh along a plain dimension.
        const slidingStrides = strides.map((stride, dimension) => (has(plain, dimension) ? 0 : stride));
        const sliding = new Set(
          new ChildMesh({ spatial, strides: slidingStrides, meshWidth, hasMulticast: false }).neighbourMoves(),
        );
        least = Math.min(least, mesh.groups);
        for (const move of mesh.neighbourMoves().filter((each) => each !== 0 && sliding.has(each))) {
          const { groups, children } = mesh.servedByNeighbours(move);
          least = Math.min(least, (mesh.children * (mesh.groups - groups)) / (mesh.children - children));
        }
      }
      return least;
    });
  }
}
