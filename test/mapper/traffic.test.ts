import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { unfoldNest } from '../../src-main/mapper/model/nest';
import { pointStrides } from '../../src-main/mapper/model/tiles';
import { countTraffic, type Boundary } from '../../src-main/mapper/model/traffic';
import { Dice, randomDesign, randomMapping } from './random-designs';

/** Timeloop's sampled walk, visit by visit, on sets of points. It shares no arithmetic with the closed form. */
function walk({ tensor, childExtents, spatial, temporal, meshWidth, childHolds, hasMulticast, hasLinks }: Boundary) {
  const project = (point: number[]) =>
    tensor.ranks.map((rank) => rank.reduce((sum, term) => sum + term.coefficient * point[term.dimension], 0));
  const add = (a: number[], b: number[]) => a.map((value, index) => value + b[index]);
  const origin = childExtents.map(() => 0);
  const box = project(childExtents.map((extent) => extent - 1)).reduce(
    (points, last) => points.flatMap((point) => Array.from({ length: last + 1 }, (_, index) => [...point, index])),
    [[]] as number[][],
  );
  const offsets = spatial
    .reduce(
      (inner, { dimension, bound, step }) =>
        Array.from({ length: bound }, (_, index) =>
          inner.map((point) => point.with(dimension, point[dimension] + index * step)),
        ).flat(),
      [origin],
    )
    .map(project);

  const traffic = { accesses: 0, deliveries: 0, linked: 0 };
  let previous: { corner: number[]; tile: Set<string>; deltas: string[] } | undefined;
  let remembered: string | undefined;
  for (let visit = 0; visit < 2 ** temporal.length; visit++) {
    const stepped = temporal.filter((_, index) => (visit >> index) & 1);
    const weight = stepped.reduce((all, loop) => all * (loop.bound - 1), 1);
    const corner = project(
      stepped.reduce((point, loop) => point.with(loop.dimension, point[loop.dimension] + loop.step), origin),
    );
    const tile = box.map((point) => add(point, corner));
    let delta = tile;
    if (previous && childHolds) {
      const move = corner.map((value, rank) => value - previous!.corner[rank]);
      const isZero = move.every((distance) => distance === 0);
      const slides = isZero || remembered === undefined || remembered === move.join();
      if (slides) delta = tile.filter((point) => !previous!.tile.has(point.join()));
      if (!isZero) remembered = slides ? move.join() : undefined;
    }

    const deltas = offsets.map((offset) => delta.map((point) => add(point, offset).join()).join(' '));
    const groups = (some: string[]) => (hasMulticast ? new Set(some).size : some.length);
    const distance = (a: number, b: number) =>
      Math.abs((a % meshWidth) - (b % meshWidth)) + Math.abs(Math.floor(a / meshWidth) - Math.floor(b / meshWidth));
    const unserved = deltas.filter(
      (own, child) => !previous?.deltas.some((held, other) => distance(child, other) === 1 && held === own),
    );
    const fetching = hasLinks && groups(unserved) < groups(deltas) ? unserved : deltas;
    traffic.accesses += groups(fetching) * delta.length * weight;
    traffic.deliveries += fetching.length * delta.length * weight;
    traffic.linked += (deltas.length - fetching.length) * delta.length * weight;
    previous = { corner, tile: new Set(tile.map((point) => point.join())), deltas };
  }
  return traffic;
}

test('the closed form counts what a walk of the loop nest counts', async () => {
  let linkedBuffers = 0;
  const property = fc.property(fc.nat(), (seed) => {
    const dice = new Dice(seed);
    const design = randomDesign(dice, 3, 8);
    const tensor = design.problem.tensors[dice.pick([0, 1, 1, 1, 2])];
    for (const [level, { childExtents, spatial, temporal }] of unfoldNest(
      design,
      randomMapping(dice, design),
    ).entries()) {
      const boundary = {
        ...{ tensor, childExtents, spatial, temporal },
        strides: pointStrides(tensor, design.problem.bounds),
        meshWidth: design.architecture.levels[level].fanoutX,
        childHolds: level > 0 && !dice.oneIn(10),
        hasMulticast: !dice.oneIn(10),
        hasLinks: !dice.oneIn(10),
      };
      const walked = walk(boundary);
      expect(countTraffic(boundary)).toEqual(walked);
      if (boundary.childHolds && walked.linked > 0) linkedBuffers++;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
  expect(linkedBuffers).toBeGreaterThan(10);
});
