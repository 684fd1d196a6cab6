import type { HeatMap, Span } from '../../../src-shared/memory-analysis';

/** One axis of a view, cut into cells of a whole number of units. */
export class GridAxis {
  readonly from: number;
  readonly to: number;
  readonly cellSize: number;
  readonly cells: number;

  constructor(wanted: Span | undefined, total: number, mostCells: number, unit: number) {
    const [from, to] = wanted ?? [0, total];
    this.from = Math.floor(Math.max(0, Math.min(from, total - 1)) / unit) * unit;
    const length = Math.max(1, Math.min(to, total) - this.from);
    this.cellSize = Math.ceil(length / mostCells / unit) * unit;
    this.cells = Math.ceil(length / this.cellSize);
    this.to = this.from + this.cells * this.cellSize;
  }

  /** Outside the view, this is negative or at least `cells`. */
  cellOf(position: number): number {
    return Math.floor((position - this.from) / this.cellSize);
  }
}

/** Counts accesses by cell, and finds each cell's main instruction by a weighted majority vote. */
export class CellCounts {
  private readonly accesses: Float64Array;
  private readonly leader: Int32Array;
  private readonly lead: Float64Array;

  constructor(
    columns: number,
    private readonly rows: number,
  ) {
    this.accesses = new Float64Array(columns * rows);
    this.leader = new Int32Array(columns * rows);
    this.lead = new Float64Array(columns * rows);
  }

  add(column: number, row: number, instruction: number, accesses: number): void {
    const cell = column * this.rows + row;
    const lead = this.lead[cell] + (this.leader[cell] === instruction ? accesses : -accesses);
    if (lead < 0) this.leader[cell] = instruction;
    this.lead[cell] = Math.abs(lead);
    this.accesses[cell] += accesses;
  }

  /** `weight` scales a sample's counts up, and `renumber` maps the instructions that are kept. */
  sparse(weight: number, renumber: (instruction: number) => number): HeatMap['cells'] {
    const cells: HeatMap['cells'] = { column: [], row: [], accesses: [], instruction: [] };
    for (let cell = 0; cell < this.accesses.length; cell++) {
      if (this.accesses[cell] === 0) continue;
      cells.column.push(Math.floor(cell / this.rows));
      cells.row.push(cell % this.rows);
      cells.accesses.push(this.accesses[cell] * weight);
      cells.instruction.push(renumber(this.leader[cell]));
    }
    return cells;
  }
}
