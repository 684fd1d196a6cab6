/** The table of aligned kernels or layers: filtered, sorted and opened here, so that the window takes a page at a time. */
import { alignLaunches, type KernelGroup } from '../compare/align';
import { shortKernelName } from '../kernel-name';
import type { MetricKey, Metrics } from '../metrics';
import type { Alignment } from './alignment';
import { type Focus, focusOn, focusOnGroup } from './scope';

export interface PartQuery {
  of: 'kernels' | 'layers';
  /** `run` is a position in the selection. */
  columns: { run: number; metric: MetricKey }[];
  filter: string;
  /** A number is a position in `columns`. */
  sort: { by: 'order' | 'name' | 'calls' | number; descending: boolean };
  /** The keys of the rows that show their launches. */
  opened: number[];
}

export interface PartRow {
  /** The position of the kernel or layer before sorting. */
  key: number;
  name: string;
  /** Set in the rows of an opened kernel; from 0. */
  occurrence?: number;
  /** In the run that has most. */
  calls: number;
  canOpen: boolean;
  focus: Focus;
  /** By column. */
  values: (number | null)[];
  /** By column: the run has no such kernel at all. */
  missing: boolean[];
}

export interface PartPage {
  offset: number;
  rows: PartRow[];
  rowCount: number;
  /** By column, for the bars in the cells. */
  largest: number[];
}

function cells({ columns }: PartQuery, metrics: (Metrics | undefined)[]): Pick<PartRow, 'values' | 'missing'> {
  return {
    values: columns.map(({ run, metric }) => metrics[run]?.[metric] ?? null),
    missing: columns.map(({ run }) => metrics[run] === undefined),
  };
}

function topRows({ runs, groups, layers }: Alignment, query: PartQuery): PartRow[] {
  if (query.of === 'layers')
    return layers.map((row, key) => {
      const metrics = row.runs.map((index, run) => (index === null ? undefined : runs[run].layers[index].metrics));
      const focus = focusOn('layer', runs, row.runs);
      return { key, name: row.name, calls: 1, canOpen: false, focus, ...cells(query, metrics) };
    });
  return groups.map((group, key) => {
    const metrics = group.runs.map((folded) => folded?.metrics);
    return {
      key,
      name: group.name,
      calls: Math.max(...group.runs.map((folded) => folded?.calls ?? 0)),
      canOpen: group.runs.some((folded) => folded && folded.calls > 1 && folded.calls === folded.kernelIndices.length),
      focus: focusOnGroup(runs, group),
      ...cells(query, metrics),
    };
  });
}

function launchRows({ runs }: Alignment, query: PartQuery, group: KernelGroup, key: number): PartRow[] {
  return alignLaunches(runs, group).map((indices, occurrence) => {
    const metrics = indices.map((index, run) => (index === null ? undefined : runs[run].kernels[index].metrics));
    const focus = focusOn('launch', runs, indices);
    return { key, name: group.name, occurrence, calls: 1, canOpen: false, focus, ...cells(query, metrics) };
  });
}

function sorted(rows: PartRow[], { by, descending }: PartQuery['sort']): PartRow[] {
  const sign = descending ? -1 : 1;
  if (by === 'order') return rows;
  if (by === 'name') {
    const collator = new Intl.Collator('en', { numeric: true });
    const shown = new Map(rows.map(({ name }) => [name, shortKernelName(name)]));
    return rows.sort((a, b) => sign * collator.compare(shown.get(a.name) ?? '', shown.get(b.name) ?? ''));
  }
  // What is unknown comes last, in either direction.
  const rank = (row: PartRow): number =>
    sign * ((by === 'calls' ? row.calls : row.values[by]) ?? sign * Number.MAX_VALUE);
  return rows.sort((a, b) => rank(a) - rank(b));
}

/** Every row, as one page. */
export function partTable(alignment: Alignment, query: PartQuery): PartPage {
  const words = query.filter.toLowerCase().split(/\s+/);
  const matching = topRows(alignment, query).filter(({ name }) => words.every((w) => name.toLowerCase().includes(w)));
  const opened = new Set(query.opened);
  const rows = sorted(matching, query.sort).flatMap((row) =>
    row.canOpen && opened.has(row.key)
      ? [row, ...sorted(launchRows(alignment, query, alignment.groups[row.key], row.key), query.sort)]
      : [row],
  );
  const largest = query.columns.map((_, at) => rows.reduce((most, row) => Math.max(most, row.values[at] ?? 0), 0));
  return { offset: 0, rows, rowCount: rows.length, largest };
}
