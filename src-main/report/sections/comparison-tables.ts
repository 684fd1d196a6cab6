/** Kernels, layers and workloads side by side. */
import { sum, topBy } from '../../../src-shared/collections';
import { errorTable, firstPairings } from '../../../src-shared/compare/correlation';
import { normalise } from '../../../src-shared/compare/normalise';
import { ABSENT, formatValue } from '../../../src-shared/format';
import { type MetricKey, METRICS, type Metrics } from '../../../src-shared/metrics';
import { comparedMetric, leadingMetric } from '../../../src-shared/selection/alignment';
import type { Cell, Table } from '../document';
import type { Selection } from '../selection';
import {
  columns,
  comparedCells,
  familiesOf,
  kernelCell,
  omission,
  runColumns,
  table,
  textCell,
  valueCell,
} from './cells';

const MOST_ROWS = 40;
/** For a lone run, which leaves room for more than one metric. */
const KERNEL_METRICS: MetricKey[] = [
  'cycles',
  'durationNs',
  'warpInstructions',
  'memoryRequests',
  'laneEfficiency',
  'achievedOccupancy',
  'sectorsPerRequest',
];
const LAYER_METRICS: MetricKey[] = ['energyPj', 'cycles', 'computes', 'pjPerCompute', 'utilization'];

/** A kernel or a layer, with its metrics by run. */
interface Part {
  cells: Cell[];
  metrics: (Metrics | undefined)[];
}

function partTables(selection: Selection, noun: string, headings: string[], parts: Part[], keys: MetricKey[]): Table[] {
  const { runs } = selection;
  const firstRows = (all: Part[]): { shown: Part[]; caption: string } => ({
    shown: all.slice(0, MOST_ROWS),
    caption: omission(MOST_ROWS, all.length, noun.toLowerCase()).trim(),
  });
  if (runs.length === 1) {
    const { shown, caption } = firstRows(parts);
    const known = keys.filter((key) => shown.some((part) => part.metrics[0]?.[key] !== undefined));
    return table({
      title: `${noun}s`,
      caption,
      columns: columns(noun, ...headings, ...known.map((key) => `${METRICS[key].label}#`)),
      rows: shown.map(({ cells, metrics }) => [
        ...cells,
        ...known.map((key) => valueCell(metrics[0]?.[key], METRICS[key].unit)),
      ]),
    });
  }
  const names = familiesOf(runs);
  const families = Map.groupBy(runs.keys(), (run) => names[run]);
  return [...families].flatMap(([workload, members]) =>
    keys.flatMap((key) => {
      const has = (part: Part, run: number): boolean => part.metrics[run]?.[key] !== undefined;
      const { shown, caption } = firstRows(parts.filter((part) => members.some((run) => has(part, run))));
      const positions = members.filter((run) => shown.some((part) => has(part, run)));
      return table({
        title: `${METRICS[key].label} by ${noun.toLowerCase()}${families.size > 1 ? ` of ${workload}` : ''}`,
        caption,
        columns: [...columns(noun, ...headings), ...runColumns(selection, positions)],
        rows: shown.map(({ cells, metrics }) => [
          ...cells,
          ...comparedCells({ ...METRICS[key], values: positions.map((run) => metrics[run]?.[key] ?? null) }),
        ]),
      });
    }),
  );
}

export function kernelTables(selection: Selection): Table[] {
  const { runs, groups } = selection;
  const costs = runs.map((run) => leadingMetric([run]));
  const weight = ({ runs: folded }: (typeof groups)[number]): number =>
    sum(runs.keys(), (run) => (folded[run]?.metrics[costs[run]] ?? 0) / (runs[run].metrics[costs[run]] || 1));
  const parts = topBy(groups, Infinity, weight).map(({ name, runs: folded }) => {
    const calls = [...new Set(folded.flatMap((own) => own?.calls ?? []))];
    return { cells: [kernelCell(name), { text: calls.join(' / ') }], metrics: folded.map((own) => own?.metrics) };
  });
  // The measure that most runs have, and one for each run that lacks it.
  const gpuRuns = runs.filter((run) => run.kernels.length > 0);
  const leading = leadingMetric(gpuRuns);
  const gpuCosts = [
    leading,
    ...gpuRuns.filter((run) => run.metrics[leading] === undefined).map((run) => leadingMetric([run])),
  ];
  return partTables(
    selection,
    'Kernel',
    ['Launches#'],
    parts,
    runs.length === 1 ? KERNEL_METRICS : [...new Set(gpuCosts)],
  );
}

export function layerTables(selection: Selection): Table[] {
  const { runs, layers } = selection;
  if (layers.length < 2) return [];
  const parts = layers.map(({ name, runs: indices }) => ({
    cells: [textCell(name)],
    metrics: indices.map((index, run) => (index === null ? undefined : runs[run].layers[index].metrics)),
  }));
  return partTables(selection, 'Layer', [], parts, runs.length === 1 ? LAYER_METRICS : LAYER_METRICS.slice(0, 2));
}

export function normalisedTable({ runs }: Selection): Table[] {
  const metric = comparedMetric(runs);
  const { configurations, rows, geometricMeans } = normalise(runs, metric);
  const isGrid = rows.filter(({ cells }) => cells.filter(Boolean).length > 1).length > 1;
  if (!isGrid) return [];
  const { label, unit } = METRICS[metric];
  const ratioText = (ratio: number | null | undefined): string => ratio?.toFixed(3) ?? ABSENT;
  return table({
    title: `${label}, normalised to ${configurations[0]}`,
    caption: 'A mean that covers only some of the workloads says how many.',
    columns: [...columns('Workload'), ...configurations.map((name) => ({ ...textCell(name), numeric: true }))],
    rows: [
      ...rows.map(({ workload, cells }) => [
        textCell(workload),
        ...cells.map((cell) => ({ text: ratioText(cell?.ratio), detail: formatValue(cell?.value, unit) })),
      ]),
      [
        { text: 'Geometric mean' },
        ...geometricMeans.map((mean) => ({
          text: ratioText(mean?.ratio) + (mean && mean.count < rows.length ? ` (${mean.count})` : ''),
        })),
      ],
    ],
  });
}

export function errorTables({ runs, groups, labels }: Selection): Table[] {
  return firstPairings(runs, groups).flatMap((pairing) =>
    table({
      title: `Error of ${labels[pairing.simulated]} against ${labels[pairing.measured]}`,
      caption:
        "The launches' errors are added without their signs, so they never cancel. Correlation is Pearson's r over three launches or more.",
      columns: columns('Metric', 'Measured#', 'Simulated#', 'Error#', 'Correlation#'),
      rows: errorTable(runs, groups, pairing).map(({ metric, measured, simulated, error, correlation }) => [
        { text: METRICS[metric].label },
        valueCell(measured, METRICS[metric].unit),
        valueCell(simulated, METRICS[metric].unit),
        valueCell(error, 'fraction'),
        { text: correlation?.toFixed(3) ?? ABSENT },
      ]),
    }),
  );
}
