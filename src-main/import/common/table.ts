/** Tables of separated values, as tools print them among other output and as spreadsheets save them again. */
import { entryOf } from '../../../src-shared/collections';
import type { Diagnostic } from '../../../src-shared/diagnostic';
import type { Dim3 } from '../../../src-shared/kernel';
import { dim3 } from './launch';
import { type Results, Skipped } from './results';
import { AlignedColumns } from '../../io/aligned';
import type { LogParser } from './log';
import { delimiterOf, splitRows } from '../../io/csv';
import { type NumberCell, type NumberStyle, numberStyleFor } from '../../io/numbers';
import { bracketsOpenedIn } from '../../naming/brackets';

/** Lines are split in batches, which is several times faster and shows the numbers' style before any is read. */
const BATCH_CHARACTERS = 256 * 1024;

/** Columns of whole numbers, by `keyOf`. */
const COUNTS = /^(instances|calls|invocations|(process)?id|(grid|grd|block|blk)(dim)?[xyz]|total(reported)?insts)$/;
/** These are whole too, where their unit is the nanosecond. */
const TIMES = /^(totaltime|time|duration|start|min(imum)?|max(imum)?)$/;
/** The tools print a version number alike in every locale. */
const VERSION = 'CC';
const SEPARATED = /^[-+]?\d[\d.,]*[.,]/;

/** A name that the tool has shortened, and a line that has columns of its own. */
const SHORTENED = /(…|\.\.\.)( \[\d+\])?\s*$/;
const HAS_COLUMNS = /\S {2,}\S/;
const REST_OF_CELL = /^[^"]*"(?:[,;\t|]|$)/;

function hasOpenQuote(line: string): boolean {
  return line.split('"').length % 2 === 0;
}

/** `Time (%)`, `time(%)` and `TIME` are one column. */
function keyOf(heading: string): string {
  return heading.toLowerCase().replace(/\((?!%)[^()]*\)$|[\s_]/g, '');
}

export class Table {
  readonly numbers: NumberStyle;
  /** From a heading such as `Duration (ns)`, until a row of units replaces them. */
  units: (string | undefined)[];
  private readonly keys: string[] = [];
  private readonly positions = new Map<string, number>();

  constructor(
    readonly headings: string[],
    readonly delimiter: string,
    readonly file: string,
    private readonly isWholeInFormat?: TableReader['holdsWholeNumber'],
  ) {
    while (headings.at(-1) === '') headings.pop();
    this.numbers = numberStyleFor(delimiter);
    this.units = headings.map((heading) => /\(([^()]*)\)$/.exec(heading)?.[1]);
  }

  /** The position of a column, or -1. */
  column(name: string): number {
    return entryOf(this.positions, name, () => this.headings.findIndex((heading) => keyOf(heading) === keyOf(name)));
  }

  has(name: string): boolean {
    return this.column(name) >= 0;
  }

  /** What is known of a cell's number before it is read. */
  numberCell(row: Row, column: number): NumberCell {
    const key = (this.keys[column] ??= keyOf(this.headings[column] ?? ''));
    const isWhole = COUNTS.test(key) || (this.units[column] === 'ns' && TIMES.test(key));
    return { column, isWhole: isWhole || this.isWholeInFormat?.(row, column) };
  }

  observe(row: Row): void {
    const version = this.column(VERSION);
    row.cells.forEach((cell, at) => {
      if (at !== version && SEPARATED.test(cell)) this.numbers.observe(cell, this.numberCell(row, at));
    });
  }
}

export class Row {
  constructor(
    readonly table: Table,
    readonly cells: string[],
    readonly line: number,
  ) {}

  get isWhole(): boolean {
    return this.cells.length >= this.table.headings.length;
  }

  /** A grid or block from the columns `<prefix>X`, `<prefix>Y` and `<prefix>Z`. */
  size(prefix: string): Dim3 | undefined {
    return dim3([...'XYZ'].map((axis) => this.number(prefix + axis)));
  }

  text(column: string): string | undefined {
    return this.cells[this.table.column(column)] || undefined;
  }

  /** A name that may be a number, which a spreadsheet then gives decimals. */
  label(column: string): string | undefined {
    return this.text(column)?.replace(/^(\d+)[.,]0$/, '$1');
  }

  number(column: string): number | undefined {
    return this.numberAt(this.table.column(column));
  }

  /** `text` is the part of the cell that is the number. */
  numberAt(position: number, text: string | undefined = this.cells[position]): number | undefined {
    const { table, line } = this;
    const cell = text && SEPARATED.test(text) ? table.numberCell(this, position) : { column: position };
    return table.numbers.parse(text, cell, { file: table.file, line });
  }
}

/** `text` is for the terminal, with columns of spaces. */
export type Layout = 'csv' | 'text';

export interface TableReader {
  /** Matches the header line of each table. */
  header: RegExp;
  /** Gets every line below a header but blank ones. Returns false for one of the table's rows that is damaged. */
  row(row: Row): boolean;
  /** Whether this is the row that gives each column's unit. */
  holdsUnits?(row: Row): boolean;
  /** Whether a cell must hold a whole number, beyond what the usual headings say. */
  holdsWholeNumber?: (row: Row, column: number) => boolean;
  finish(): Results[];
}

/** Finds a format's tables among the lines of a file. */
export class TableParser implements LogParser {
  private table?: Table;
  private aligned?: AlignedColumns;
  private lines: string[] = [];
  private lineNumbers: number[] = [];
  private characters = 0;
  /** In text: the brackets that the last row's name has left open. */
  private openBrackets = 0;
  private readonly damaged = new Skipped('damaged-rows', 'Rows that are cut short or damaged were left out');

  constructor(
    private readonly file: string,
    private readonly reader: TableReader,
    private readonly layout: Layout = 'csv',
  ) {}

  line(line: string, number: number): void {
    if (this.reader.header.test(line)) {
      this.flush();
      const delimiter = delimiterOf(line);
      if (this.layout === 'text') this.aligned = new AlignedColumns(line);
      const headings = this.aligned?.headings ?? splitRows([line], delimiter)[0];
      this.table = new Table(headings, delimiter, this.file, this.reader.holdsWholeNumber);
    } else if (this.closesCell(line) || this.continuesName(line)) {
      this.lines[this.lines.length - 1] += line;
      this.countBrackets(line, this.openBrackets);
    } else if (this.table && /[^\s,;|"]/.test(line)) {
      if (this.characters > BATCH_CHARACTERS) this.flush();
      this.lines.push(line);
      this.lineNumbers.push(number);
      this.characters += line.length;
      this.countBrackets(HAS_COLUMNS.test(line) ? line : '', 0);
    } else this.openBrackets = 0;
  }

  isCut(line: string): boolean | undefined {
    if (!this.table || this.aligned) return undefined;
    const { headings, delimiter } = this.table;
    const whole = this.lines.at(-1)?.endsWith(line) ? this.lines[this.lines.length - 1] : line;
    if (hasOpenQuote(whole)) return true;
    return splitRows([whole], delimiter)[0].length >= headings.length ? false : undefined;
  }

  /** Hands over the last rows, and tells of those that were damaged. */
  finishRows(): Diagnostic[] {
    this.flush();
    return this.damaged.diagnostics();
  }

  finish(): Results[] {
    const damage = this.finishRows();
    return this.reader.finish().map((run) => ({ ...run, diagnostics: [...(run.diagnostics ?? []), ...damage] }));
  }

  /** Whether the line is the rest of a row whose quoted cell, such as a long name, was wrapped. */
  private closesCell(line: string): boolean {
    return !this.aligned && REST_OF_CELL.test(line) && hasOpenQuote(line) && hasOpenQuote(this.lines.at(-1) ?? '');
  }

  /** Whether the line is the rest of a name that a terminal wrapped. Only the name's brackets show that. */
  private continuesName(line: string): boolean {
    return this.openBrackets > 0 && line.trim() !== '' && !HAS_COLUMNS.test(line);
  }

  private countBrackets(line: string, before: number): void {
    if (this.aligned) this.openBrackets = SHORTENED.test(line) ? 0 : before + bracketsOpenedIn(line);
  }

  private flush(): void {
    const { table, aligned, lineNumbers } = this;
    if (!table || this.lines.length === 0) return;
    const cells = aligned ? this.lines.map((line) => aligned.split(line)) : splitRows(this.lines, table.delimiter);
    const rows = cells.map((own, at) => new Row(table, own, lineNumbers[at]));
    for (const row of rows) {
      if (this.reader.holdsUnits?.(row)) table.units = row.cells;
      else if (row.cells.length > 2) table.observe(row);
    }
    rows.forEach((row, at) => {
      if (this.reader.holdsUnits?.(row)) table.units = row.cells;
      else if (!this.reader.row(row)) this.damaged.add(row.line, this.lines[at]);
    });
    [this.lines, this.lineNumbers, this.characters, this.openBrackets] = [[], [], 0, 0];
  }
}
