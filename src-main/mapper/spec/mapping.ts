import type { Place } from '../../../src-shared/diagnostic';
import type { MappedLoop, Mapping } from '../design';
import type { Directive, DirectiveKind, DirectiveReader } from './directives';
import type { Field } from './field';

/** A mapping, and where its directives stand. */
export interface StatedMapping {
  mapping: Mapping;
  placeOf(level: number | undefined, kind: DirectiveKind): Place;
}

/** One loop for every dimension, in the directive's order. */
function readLoops(directive: Field | undefined, reader: DirectiveReader): MappedLoop[] {
  const bounds = reader.problem.bounds.map(() => 1);
  for (const { dimension, relation, value, field } of reader.factors(directive?.find('factors'))) {
    if (relation !== '=') field.fail(`a mapping gives exact factors; ${relation} belongs in constraints`);
    bounds[dimension] = value;
  }
  const [innermost, outermost] = reader.permutation(directive?.find('permutation'));
  const unlisted = [...bounds.keys()].filter(
    (dimension) => !innermost.includes(dimension) && !outermost.includes(dimension),
  );
  return [...innermost, ...unlisted, ...outermost].map((dimension) => ({ dimension, bound: bounds[dimension] }));
}

/** A later directive replaces an earlier one of its kind for the same level. */
export function readMapping(
  section: Field,
  directives: Directive[],
  reader: DirectiveReader,
  fanoutLevels: boolean[],
): StatedMapping {
  const find = (level: number | undefined, kind: DirectiveKind): Field | undefined =>
    directives.findLast((directive) => directive.level === level && directive.kind === kind)?.field;
  const loops = (all: MappedLoop[]): MappedLoop[] => all.filter((loop) => loop.bound > 1);

  const mapping = fanoutLevels.map((isFanout, level) => {
    const spatial = readLoops(find(level, 'spatial'), reader);
    const split = find(level, 'spatial')?.find('split');
    const dataspace = find(level, 'dataspace');
    const bypasses = dataspace ? reader.keepsAndBypasses(dataspace)[1] : 0;
    return {
      temporal: loops(readLoops(find(level, 'temporal'), reader)),
      spatial: loops(spatial),
      loopsAlongX: loops(spatial.slice(0, split && reader.scope.count(split, 0))).length,
      keeps: isFanout ? 0 : reader.allTensors & ~bypasses,
    };
  });
  return { mapping, placeOf: (level, kind) => (find(level, kind) ?? section).place };
}
