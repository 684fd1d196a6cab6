/** Why a mapping cannot run on an architecture. */
import { formatExact } from '../../../src-shared/format';
import { has, iterations, type Design, type Mapping } from '../design';
import type { DirectiveKind } from '../spec/directives';
import { unfoldNest } from './nest';
import { tileWords } from './tiles';

export interface Fault {
  reason: string;
  /** The directive to blame, where there is one. */
  level?: number;
  kind: DirectiveKind;
}

function wrongFactors({ problem }: Design, mapping: Mapping): Fault | undefined {
  const loops = mapping.flatMap((level) => [...level.spatial, ...level.temporal]).reverse();
  for (const [dimension, bound] of problem.bounds.entries()) {
    const own = loops.filter((loop) => loop.dimension === dimension);
    if (iterations(own) === bound) continue;
    const working = own.length > 1 ? `${own.map((loop) => loop.bound).join(' × ')} = ` : '';
    const name = problem.dimensions[dimension];
    return {
      kind: 'temporal',
      reason: `the factors of ${name} multiply to ${working}${iterations(own)}, and its bound is ${bound}`,
    };
  }
  return undefined;
}

/** A level may borrow fan-out that an outer one leaves unused. */
function overFanout({ architecture }: Design, mapping: Mapping): Fault | undefined {
  const used = { X: 1, Y: 1 };
  for (let level = mapping.length - 1; level >= 0; level--) {
    const { spatial, loopsAlongX } = mapping[level];
    used.X *= iterations(spatial.slice(0, loopsAlongX));
    used.Y *= iterations(spatial.slice(loopsAlongX));
    const child = architecture.levels[level - 1] ?? architecture.arithmetic;
    for (const axis of ['X', 'Y'] as const) {
      const there = child[`mesh${axis}`];
      if (used[axis] <= there) continue;
      const reason = `the spatial loops need ${formatExact(used[axis])} instances of ${child.name} along ${axis}, and its mesh has ${formatExact(there)}`;
      return { level, kind: 'spatial', reason };
    }
  }
  return undefined;
}

/** Why the tiles of the kept tensors, with these extents, do not fit a level. */
export function overCapacity(
  { problem, architecture }: Design,
  level: number,
  keeps: number,
  extents: readonly number[],
): string | undefined {
  const { name, capacityWords } = architecture.levels[level];
  const kept = problem.tensors.filter((_, tensor) => has(keeps, tensor));
  const tiles = kept.map((tensor) => tileWords(tensor, extents));
  const words = tiles.reduce((sum, tile) => sum + tile, 0);
  if (words <= capacityWords) return undefined;
  const names = new Intl.ListFormat('en-GB').format(kept.map((tensor) => tensor.name));
  const need = kept.length > 1 ? `need ${tiles.map((tile) => formatExact(tile)).join(' + ')} =` : 'needs';
  return `${names} ${need} ${formatExact(words)} words in ${name}, which holds ${formatExact(capacityWords)}`;
}

function wrongTiles(design: Design, mapping: Mapping): Fault | undefined {
  for (const [level, { extents }] of unfoldNest(design, mapping).entries()) {
    const { keeps } = mapping[level];
    const reason = overCapacity(design, level, keeps, extents);
    if (reason) return { level, kind: 'temporal', reason };
    const { name, minimumWords } = design.architecture.levels[level];
    const words = design.problem.tensors.reduce(
      (sum, tensor, index) => sum + (has(keeps, index) ? tileWords(tensor, extents) : 0),
      0,
    );
    if (words < minimumWords) {
      return {
        level,
        kind: 'temporal',
        reason: `the tiles take ${formatExact(words)} words of ${name}, whose min_utilization asks for ${formatExact(minimumWords)}`,
      };
    }
  }
  return undefined;
}

function homelessTensor({ problem }: Design, mapping: Mapping): Fault | undefined {
  const homeless = problem.tensors.find((_, tensor) => !mapping.some((level) => has(level.keeps, tensor)));
  return homeless && { level: mapping.length - 1, kind: 'dataspace', reason: `no level keeps ${homeless.name}` };
}

export function findFault(design: Design, mapping: Mapping): Fault | undefined {
  return (
    wrongFactors(design, mapping) ??
    overFanout(design, mapping) ??
    homelessTensor(design, mapping) ??
    wrongTiles(design, mapping)
  );
}
