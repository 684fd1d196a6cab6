import { InputError } from '../../../src-shared/diagnostic';
import type { HeatMap, HeatMapInstruction, HeatMapRequest, SingleAccess } from '../../../src-shared/memory-analysis';
import { lowestLane } from '../../trace/bits';
import type { ChunkStore } from '../../trace/chunks';
import type { RunTrace } from '../../trace/model';
import { accessOf } from '../request-walker';
import { gatherRequests, VIEW_BUDGET, type ViewBudget } from './gather';
import { CellCounts, GridAxis } from './grid';
import { Lanes } from './lanes';
import type { AddressAxis } from './regions';
import type { RequestSample, SampleCursor } from './request-sample';
import type { TraceIndex } from './trace-index';

const MOST_COLUMNS = 2048;
const MOST_ROWS = 1024;
/** A row is a whole number of words; otherwise rows would hold unequal numbers of lanes, and show stripes. */
const ROW_UNIT_BYTES = 4;
const MOST_SINGLE_ACCESSES = 4096;

/** Numbers the instructions that a view meets, and then, more densely, those that it shows. */
class InstructionTable {
  readonly shown: HeatMapInstruction[] = [];
  private readonly met: { kernelIndex: number; index: number; shownAs?: number }[] = [];
  private kernelIndex = -1;
  private numberByIndex: number[] = [];

  constructor(private readonly trace: RunTrace) {}

  /** Requests come launch by launch. */
  meet({ kernelIndex, index }: SampleCursor): number {
    if (kernelIndex !== this.kernelIndex) [this.kernelIndex, this.numberByIndex] = [kernelIndex, []];
    return (this.numberByIndex[index] ??= this.met.push({ kernelIndex, index }) - 1);
  }

  show(number: number): number {
    const met = this.met[number];
    if (met.shownAs !== undefined) return met.shownAs;
    const { pc, opcode } = this.trace.kernels[met.kernelIndex].instructions[met.index];
    const operation = accessOf(opcode)?.operation ?? 'load';
    return (met.shownAs = this.shown.push({ kernelIndex: met.kernelIndex, pc, opcode, operation }) - 1);
  }
}

class Painter {
  readonly counts: CellCounts;
  readonly instructions: InstructionTable;
  accessesInView = 0;
  private readonly lanes = new Lanes();

  constructor(
    private readonly trace: RunTrace,
    private readonly axis: AddressAxis,
    private readonly columns: GridAxis,
    private readonly rows: GridAxis,
  ) {
    this.counts = new CellCounts(columns.cells, rows.cells);
    this.instructions = new InstructionTable(trace);
  }

  paint(request: SampleCursor): void {
    const { lanes } = this;
    lanes.read(request);
    const column = this.columns.cellOf(request.time);
    const instruction = this.instructions.meet(request);
    const row = this.rowOf(lanes.lowest);
    if (row === this.rowOf(lanes.highest)) return this.add(column, row, instruction, lanes.count);
    const addresses = lanes.addresses(request);
    for (let i = 0; i < lanes.count; i++) this.add(column, this.rowOf(addresses[i]), instruction, 1);
  }

  singleAccesses(requests: RequestSample): SingleAccess[] {
    const { lanes, rows } = this;
    const accesses: SingleAccess[] = [];
    for (const request = requests.cursor(this.trace); request.next();) {
      lanes.read(request);
      const addresses = lanes.addresses(request);
      const { time, block, warp, kernelIndex, index } = request;
      const bytes = accessOf(this.trace.kernels[kernelIndex].instructions[index].opcode)?.widthBytes ?? 0;
      for (let i = 0, rest = request.mask; rest !== 0; i++, rest &= rest - 1) {
        const offset = this.axis.offsetOf(addresses[i]);
        if (offset < rows.from || offset >= rows.to) continue;
        const instruction = this.instructions.show(this.instructions.meet(request));
        const lane = lowestLane(rest);
        accesses.push({ time, offset, address: addresses[i], bytes, instruction, block, warp, lane });
      }
    }
    return accesses;
  }

  private rowOf(address: number): number {
    return this.rows.cellOf(this.axis.offsetOf(address));
  }

  private add(column: number, row: number, instruction: number, accesses: number): void {
    if (row < 0 || row >= this.rows.cells) return;
    this.counts.add(column, row, instruction, accesses);
    this.accessesInView += accesses;
  }
}

function gridOf(index: TraceIndex, { time, offsets, columns, rows }: HeatMapRequest): [GridAxis, GridAxis] {
  if (!(columns >= 1 && rows >= 1) || [...(time ?? []), ...(offsets ?? [])].some(Number.isNaN))
    throw new InputError('a heat map needs at least one column and one row, and ranges made of numbers');
  return [
    new GridAxis(time, index.requests, Math.min(Math.floor(columns), MOST_COLUMNS), 1),
    new GridAxis(offsets, index.axis.totalBytes, Math.min(Math.floor(rows), MOST_ROWS), ROW_UNIT_BYTES),
  ];
}

export function drawHeatMap(
  trace: RunTrace,
  store: ChunkStore,
  index: TraceIndex,
  request: HeatMapRequest,
  budget: ViewBudget = VIEW_BUDGET,
): HeatMap {
  const { axis, launches } = index;
  const [columns, rows] = gridOf(index, request);
  const addressOf = (offset: number): number => (index.requests === 0 ? 0 : axis.addressOf(offset));
  const addresses = { start: addressOf(rows.from), end: addressOf(rows.to - 1) + 1 };
  const requests = gatherRequests(trace, store, index, [columns.from, columns.to], addresses, budget);
  const painter = new Painter(trace, axis, columns, rows);
  for (const cursor = requests.cursor(trace); cursor.next();) painter.paint(cursor);
  const weight = 2 ** requests.halvings;
  return {
    fractionRead: index.fractionRead,
    totalRequests: index.requests,
    totalBytes: axis.totalBytes,
    time: [columns.from, columns.to],
    offsets: [rows.from, rows.to],
    columns: columns.cells,
    rows: rows.cells,
    regions: axis.regions.filter(({ start, end }) => start < addresses.end && end > addresses.start),
    launches: launches.filter(
      ({ time }, i) => time < columns.to && (launches[i + 1]?.time ?? index.requests) > Math.max(time, columns.from),
    ),
    rowAddresses: Array.from({ length: rows.cells }, (_, row) => addressOf(rows.from + row * rows.cellSize)),
    cells: painter.counts.sparse(weight, (instruction) => painter.instructions.show(instruction)),
    instructions: painter.instructions.shown,
    samplingRate: 1 / weight,
    ...(weight === 1 &&
      painter.accessesInView <= MOST_SINGLE_ACCESSES && { accesses: painter.singleAccesses(requests) }),
  };
}
