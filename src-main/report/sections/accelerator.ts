import { maxBy, sum } from '../../../src-shared/collections';
import { formatPercent } from '../../../src-shared/format';
import { loopNestText } from '../../../src-shared/loop-nest';
import { METRICS } from '../../../src-shared/metrics';
import type { Code, Table } from '../document';
import type { Selection } from '../selection';
import { columns, comparedCells, runColumns, table, textCell, valueCell } from './cells';

const MOST_NESTS = 6;

function accessTable({ runs: [{ levels }] }: Selection): Table[] {
  const total = sum(levels, (level) => level.energyPj);
  return table({
    title: 'Energy and accesses by level',
    caption: 'Outermost level first. Accesses are in words, over all instances of a level.',
    columns: columns('Level', 'Tensor', 'Reads#', 'Fills#', 'Updates#', 'Energy#', 'Share#'),
    rows: levels.toReversed().flatMap(({ name, energyPj, tensors }) => {
      const energy = (pj: number | undefined): Table['rows'][number] => [
        valueCell(pj, 'pJ'),
        valueCell((pj ?? NaN) / total, 'fraction'),
      ];
      const blank = { text: '' };
      return [
        [textCell(name), blank, blank, blank, blank, ...energy(energyPj)],
        ...Object.entries(tensors).map(([tensor, counts]) => [
          blank,
          textCell(tensor),
          ...[counts.reads, counts.fills, counts.updates].map((words) => valueCell(words)),
          ...energy(counts.energyPj),
        ]),
      ];
    }),
  });
}

export function levelTable(selection: Selection): Table[] {
  const { runs } = selection;
  if (runs.length === 1) return accessTable(selection);
  const positions = [...runs.keys()].filter((run) => runs[run].levels.length > 0);
  const names = new Set(
    runs.flatMap(({ levels }) =>
      levels
        .filter((level) => level.energyPj > 0)
        .map((level) => level.name)
        .reverse(),
    ),
  );
  return table({
    title: 'Energy by level',
    columns: [...columns('Level'), ...runColumns(selection, positions)],
    rows: [...names].map((name) => {
      const values = positions.map((run) => runs[run].levels.find((level) => level.name === name)?.energyPj ?? null);
      return [textCell(name), ...comparedCells({ ...METRICS.energyPj, values })];
    }),
  });
}

/** The mapping of each run's costliest layer. */
export function loopNests({ runs, labels }: Selection): Code[] {
  const nests = runs.flatMap(({ layers }, run): Code[] => {
    const { name, nest, search } = maxBy(layers, (layer) => layer.metrics.energyPj ?? 0) ?? {};
    if (!nest) return [];
    const gap = search?.gap === undefined ? '' : ` (within ${formatPercent(search.gap)} of the optimum)`;
    const title = `Mapping of ${layers.length > 1 ? `${name}, the costliest layer of ` : ''}${labels[run]}${search?.optimal ? ' (optimal)' : gap}`;
    return [{ type: 'code', title, text: loopNestText(nest) }];
  });
  return nests.slice(0, MOST_NESTS);
}
