/** The ways to spread work over a level's children, and to lay each out on the mesh. */
import { iterations, product, type Layout, type LoopConstraint, type MappedLoop, type StorageLevel } from '../design';
import { divisorsOf } from '../divisors';
import type { Lattice } from './lattice';

/** The bounds of one level's spatial loops. Their order matters to link transfers alone, and is chosen last. */
export interface Spread {
  factors: number[];
  /** The factors as a shape of the lattice, which also tells a level's spreads apart. */
  shape: number;
  children: number;
}

/** By dimension, a number that a loop's must not be below that of any loop inside it. */
export function orderRanks({ innermost, outermost, least }: LoopConstraint): number[] {
  return least.map((_, dimension) =>
    innermost.includes(dimension) ? innermost.indexOf(dimension) : innermost.length + outermost.indexOf(dimension) + 1,
  );
}

/** Whether the constraint's order can be completed so that its split falls between these loops. */
function allowsCut(constraint: LoopConstraint, ranks: number[], alongX: MappedLoop[], alongY: MappedLoop[]): boolean {
  const rankOf = (loop: MappedLoop): number => ranks[loop.dimension];
  if (alongX.some((x) => alongY.some((y) => rankOf(x) > rankOf(y)))) return false;
  const { split } = constraint;
  if (split === undefined) return true;
  // Dimensions of one rank share a run of positions, and those that do not loop can take any of them.
  const below = (rank: number): number => ranks.filter((other) => other < rank).length;
  const peers = (loops: MappedLoop[], rank: number): number => loops.filter((loop) => rankOf(loop) === rank).length;
  return (
    alongX.map(rankOf).every((rank) => below(rank) + peers(alongX, rank) <= split) &&
    alongY.map(rankOf).every((rank) => below(rank + 1) - peers(alongY, rank) >= split)
  );
}

function* orders(loops: MappedLoop[], ranks: number[]): Generator<MappedLoop[]> {
  if (loops.length === 0) yield [];
  const lowest = Math.min(...loops.map((loop) => ranks[loop.dimension]));
  for (const first of loops.filter((loop) => ranks[loop.dimension] === lowest)) {
    const others = loops.filter((loop) => loop !== first);
    for (const rest of orders(others, ranks)) yield [first, ...rest];
  }
}

/** Every order of the loops that can be cut to fit the mesh, each once. */
export function* layoutsOf(
  factors: readonly number[],
  level: StorageLevel,
  constraint: LoopConstraint,
): Generator<Layout> {
  const ranks = orderRanks(constraint);
  const loops = factors.map((bound, dimension) => ({ dimension, bound })).filter((loop) => loop.bound > 1);
  const seen = new Set<string>();
  for (let subset = 2 ** loops.length - 1; subset >= 0; subset--) {
    const alongX = loops.filter((_, index) => (subset >> index) & 1);
    const alongY = loops.filter((loop) => !alongX.includes(loop));
    if (iterations(alongX) > level.fanoutX || iterations(alongY) > level.fanoutY) continue;
    if (!allowsCut(constraint, ranks, alongX, alongY)) continue;
    for (const inner of orders(alongX, ranks)) {
      for (const outer of orders(alongY, ranks)) {
        const spatial = [...inner, ...outer];
        const key = spatial.map((loop) => loop.dimension).join();
        if (seen.size < seen.add(key).size) yield { spatial, loopsAlongX: inner.length };
      }
    }
  }
}

/** The widest first. `available` is what fixed temporal loops leave of each bound. */
export function spreadsOf(
  level: StorageLevel,
  constraint: LoopConstraint,
  available: readonly number[],
  lattice: Lattice,
): Spread[] {
  const longestSide = Math.max(level.fanoutX, level.fanoutY);
  let choices: number[][] = [[]];
  for (const [dimension, extent] of available.entries()) {
    const most = Math.min(constraint.most[dimension], longestSide);
    const allowed = divisorsOf(extent).filter((factor) => factor >= constraint.least[dimension] && factor <= most);
    choices = choices.flatMap((chosen) => {
      const room = (level.fanoutX * level.fanoutY) / product(chosen);
      return allowed.filter((factor) => factor <= room).map((factor) => [...chosen, factor]);
    });
  }
  return choices
    .filter((factors) => !layoutsOf(factors, level, constraint).next().done)
    .map((factors) => ({ factors, shape: lattice.shapeOf(factors), children: product(factors) }))
    .sort((a, b) => b.children - a.children);
}
