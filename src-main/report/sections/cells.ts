import { repeatsWorkloads } from '../../../src-shared/compare/normalise';
import type { ValueRow } from '../../../src-shared/compare/values';
import { ellipsise, formatCount, formatDelta, formatExact, formatValue } from '../../../src-shared/format';
import { shortKernelName } from '../../../src-shared/kernel-name';
import type { Cell, Column, Table } from '../document';
import type { Selection } from '../selection';

const LONGEST_NAME = 60;

export function textCell(text: string, maxLength: number = LONGEST_NAME): Cell {
  const short = ellipsise(text, maxLength);
  return short === text ? { text } : { text: short, detail: text };
}

export function kernelCell(displayName: string): Cell {
  return { text: shortKernelName(displayName, LONGEST_NAME), detail: displayName };
}

export function valueCell(value: number | null | undefined, unit?: string): Cell {
  return { text: formatValue(value, unit), detail: formatExact(value, unit) };
}

/** Names, for each run, the runs that it is compared with: those of its workload, or all. */
export function familiesOf(runs: Selection['runs']): string[] {
  const repeats = repeatsWorkloads(runs);
  return runs.map((run) => (repeats ? run.workload : ''));
}

/** The values of several runs, each against the first of its family that has one. */
export function comparedCells(
  { values, unit, better }: Pick<ValueRow, 'values' | 'unit' | 'better'>,
  families: string[] = [],
): Cell[] {
  const baselines = new Map<string | undefined, number | null>();
  return values.map((value, run) => {
    const baseline = baselines.get(families[run]) ?? value;
    baselines.set(families[run], baseline);
    const delta = formatDelta(baseline, value, { unit, better });
    return { ...valueCell(value, unit), delta: delta?.verdict === 'same' ? undefined : delta };
  });
}

export function runCell({ labels, colors }: Selection, run: number): Cell {
  return { ...textCell(labels[run]), color: colors[run] };
}

export function runColumns(
  { runs, labels, shortLabels, colors }: Selection,
  positions: number[] = [...runs.keys()],
): Column[] {
  return positions.map((run) => ({
    ...textCell(shortLabels[run]),
    detail: labels[run],
    color: colors[run],
    numeric: true,
  }));
}

/** A heading that ends in # is a column of numbers. */
export function columns(...headings: string[]): Column[] {
  return headings.map((heading) => ({ text: heading.replace(/#$/, ''), numeric: heading.endsWith('#') }));
}

/** A table, or none where it would have no rows. */
export function table(content: Omit<Table, 'type'>): Table[] {
  return content.rows.length === 0 ? [] : [{ type: 'table', ...content }];
}

/** Says so where a table leaves rows out. */
export function omission(shown: number, all: number, noun: string): string {
  return shown < all ? ` This is ${shown} of ${formatCount(all, noun)}; CSV and JSON reports have all.` : '';
}
