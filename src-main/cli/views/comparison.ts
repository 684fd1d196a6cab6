import type { Comparison } from '../../../src-shared/compare/comparison';
import type { NormalisedTable } from '../../../src-shared/compare/normalise';
import type { ValueRow } from '../../../src-shared/compare/values';
import { formatDelta, formatNumber, formatPercent, VERDICT_MARKS } from '../../../src-shared/format';
import { shortKernelName } from '../../../src-shared/kernel-name';
import { isMetricKey, METRICS, type MetricKey, type Metrics } from '../../../src-shared/metrics';
import type { Run } from '../../../src-shared/run';
import { table, type Column } from '../table';
import { blocks, section } from '../terminal';
import { metricText } from './metrics';
import { runList } from './run-list';

/** Kernels and layers are compared by the first of these that the most runs have. */
const COSTS: MetricKey[] = ['energyPj', 'cycles', 'durationNs', 'warpInstructions', 'memoryRequests'];

type Row = Omit<ValueRow, 'key'>;

function valueTable(heading: string, rows: Row[], runs: Run[], limit = Infinity): string {
  const columns = runs.flatMap(({ id }, at): Column<Row>[] => {
    const value = { title: `Run ${id}`, cell: ({ values, unit }: Row) => metricText(values[at], unit), right: true };
    const change = (row: Row): string => {
      const delta = formatDelta(row.values[0], row.values[at], row);
      return delta ? `${delta.text} ${VERDICT_MARKS[delta.verdict] || ' '}` : '';
    };
    return at === 0 ? [value] : [value, { title: '', cell: change, right: true }];
  });
  return table(rows, [{ title: heading, cell: ({ label }) => label }, ...columns], limit);
}

function partTable(
  heading: string,
  parts: { name: string; metrics: (Metrics | undefined)[] }[],
  runs: Run[],
  limit: number,
): string {
  const coverage = (key: MetricKey): number => runs.filter(({ metrics }) => metrics[key] !== undefined).length;
  const key = COSTS.reduce((best, cost) => (coverage(cost) > coverage(best) ? cost : best));
  const rows = parts.map(({ name, metrics }) => ({
    ...METRICS[key],
    label: name,
    values: metrics.map((of) => of?.[key] ?? null),
  }));
  const largest = ({ values }: Row): number => Math.max(...values.map(Number));
  rows.sort((a, b) => largest(b) - largest(a));
  return section(`${METRICS[key].label} by ${heading.toLowerCase()}`, valueTable(heading, rows, runs, limit));
}

function accuracyTable({ simulatedId, measuredId, errors }: Comparison['accuracy'][number]): string {
  const body = table(errors, [
    { title: 'Metric', cell: ({ metric }) => METRICS[metric].label },
    { title: 'Measured', cell: ({ metric, measured }) => metricText(measured, METRICS[metric].unit), right: true },
    { title: 'Simulated', cell: ({ metric, simulated }) => metricText(simulated, METRICS[metric].unit), right: true },
    { title: 'Error', cell: ({ error }) => (error === null ? undefined : formatPercent(error)), right: true },
    { title: 'Correlation', cell: ({ correlation }) => correlation?.toFixed(3), right: true },
  ]);
  return section(`Run ${simulatedId} against the measured run ${measuredId}, launch by launch`, body);
}

export function describeComparison(comparison: Comparison, runs: Run[], limit: number): string {
  const kernels = comparison.kernels.map((group) => ({
    name: shortKernelName(group.name),
    metrics: group.runs.map((folded) => folded?.metrics),
  }));
  const layers = comparison.layers.map((row) => ({
    name: row.name,
    metrics: row.runs.map((layer, at) => (layer === null ? undefined : runs[at].layers[layer].metrics)),
  }));
  const shared = comparison.extras.filter(({ values }) => values.filter((value) => value !== null).length > 1);
  const settings = table(
    comparison.configuration,
    [
      { title: 'Setting', cell: ({ key }) => key },
      ...runs.map(({ id }, at) => ({
        title: `Run ${id}`,
        cell: ({ values }: Comparison['configuration'][number]) => values[at]?.toString(),
        right: true,
      })),
    ],
    limit,
  );
  return blocks(
    runList(runs.map((run) => ({ ...run, metrics: {}, device: run.provenance.device }))),
    valueTable('Metric', comparison.metrics, runs),
    section('Other counters', valueTable('Counter', shared, runs, limit)),
    partTable('Kernel', kernels, runs, limit),
    partTable('Layer', layers, runs, limit),
    section('Differences in configuration', settings),
    ...comparison.accuracy.map(accuracyTable),
  );
}

export function describeNormalised({ metric, configurations, rows, geometricMeans }: NormalisedTable): string {
  const lines = [
    ...rows.map(({ workload, cells }) => ({ label: workload, cells })),
    { label: 'Geometric mean', cells: geometricMeans },
  ];
  const columns = configurations.map((title, at) => ({
    title,
    cell: ({ cells }: (typeof lines)[number]) => {
      const ratio = cells[at]?.ratio ?? null;
      return ratio === null ? undefined : ratio < 100 ? ratio.toFixed(3) : formatNumber(ratio);
    },
    right: true,
  }));
  const label = isMetricKey(metric) ? METRICS[metric].label : metric;
  return section(
    `${label}, relative to ${configurations[0]}`,
    table(lines, [{ title: 'Workload', cell: (line) => line.label }, ...columns]),
  );
}
