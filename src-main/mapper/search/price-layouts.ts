import { has, type Layout, type MappedLoop, type Mapping } from '../design';
import { evaluate } from '../model/evaluate';
import type { Frame } from './frame';
import { TOLERANCE } from './incumbent';
import type { SearchState } from './search-state';
import { layoutsOf } from './spreads';

const TICKS_PER_EVALUATION = 200;

/**
 * Puts a finished nest through the model and offers it to the incumbent, once for every order of the spatial loops of
 * `linkedLevels`. Returns how many mappings that was.
 */
export function priceLayouts(state: SearchState, frame: Frame, temporal: MappedLoop[][], linkedLevels: number): number {
  const { design, constraints, measures } = state.space;
  const layouts = frame.placement.spreads.map(({ factors }, level): Layout[] => {
    const all = layoutsOf(factors, design.architecture.levels[level], constraints.levels[level].spatial);
    if (has(linkedLevels, level)) return [...all];
    const [first] = all;
    return [first];
  });

  function price(mapping: Mapping): void {
    const evaluation = evaluate(design, mapping);
    state.incumbent.offer(mapping, evaluation);
    const expected = Math.max(evaluation.computeCycles, ...frame.least.slice(1)) * (1 + TOLERANCE) + 1;
    measures.forEach(({ level }, measure) => {
      if (level !== undefined && evaluation.levels[level].cycles > expected) state.trackedMeasures.add(measure);
    });
    state.clock.tick(TICKS_PER_EVALUATION);
  }

  function complete(inner: Mapping): void {
    const level = inner.length;
    if (level === layouts.length) return price(inner);
    for (const layout of layouts[level])
      complete([...inner, { ...layout, temporal: temporal[level], keeps: frame.keeps[level] }]);
  }

  complete([]);
  return layouts.reduce((count, own) => count * own.length, 1);
}
