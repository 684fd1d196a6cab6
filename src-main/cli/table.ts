import { ABSENT, ellipsise, formatCount } from '../../src-shared/format';
import { plain, styled, terminalColumns } from './terminal';

export interface Column<Row> {
  title: string;
  /** A column in which every cell is undefined is left out. */
  cell(row: Row): string | undefined;
  /** Set for numbers. Columns of text are aligned left, and give way where the terminal is narrow. */
  right?: boolean;
}

const GAP = '  ';
const NARROWEST_TEXT = 12;

function fitted(widths: number[], canShrink: boolean[]): number[] {
  let excess = widths.reduce((total, width) => total + width + GAP.length, -GAP.length) - terminalColumns();
  for (; excess > 0; excess--) {
    const widest = Math.max(...widths.filter((_, column) => canShrink[column]));
    if (widest <= NARROWEST_TEXT) break;
    widths[widths.findIndex((width, column) => canShrink[column] && width === widest)]--;
  }
  return widths;
}

/** Aligned columns under their titles; nothing, where there are no rows. Rows past `limit` are only counted. */
export function table<Row>(rows: readonly Row[], allColumns: Column<Row>[], limit = Infinity): string {
  if (rows.length === 0) return '';
  const shown = rows.slice(0, limit);
  const columns = allColumns
    .map((column) => ({ ...column, cells: shown.map((row) => column.cell(row)) }))
    .filter(({ cells }) => cells.some((cell) => cell !== undefined))
    .map(({ title, right, cells }) => ({ right, texts: [title, ...cells].map((cell) => plain(cell ?? ABSENT)) }));
  const widths = fitted(
    columns.map(({ texts }) => texts.reduce((widest, text) => Math.max(widest, text.length), 0)),
    columns.map(({ right }) => !right),
  );
  const line = (row: number): string =>
    columns
      .map(({ right, texts }, at) => ellipsise(texts[row], widths[at])[right ? 'padStart' : 'padEnd'](widths[at]))
      .join(GAP)
      .trimEnd();
  const lines = shown.map((_, row) => line(row + 1));
  if (line(0)) lines.unshift(styled('dim', line(0)));
  if (shown.length < rows.length)
    lines.push(`… ${formatCount(rows.length - shown.length, 'more row')}; --all shows all`);
  return lines.join('\n');
}

/** Labels and their values. Those with no value are left out. */
export function facts(pairs: [label: string, value: string | undefined][]): string {
  return table(
    pairs.filter(([, value]) => value),
    [0, 1].map((at) => ({ title: '', cell: (pair) => pair[at] })),
  );
}
