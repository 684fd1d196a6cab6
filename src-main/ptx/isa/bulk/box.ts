/** The part of a tensor that one copy moves, as rows of neighbouring elements. */
import { tensorElementBytes, type TensorMap } from '../../tensor-map';

export class Box {
  /** Of a row in shared memory, and of all rows. */
  readonly rowBytes: number;
  readonly sizeBytes: number;
  /** Of each row, the bytes before the tensor starts, and those within it. */
  readonly leadBytes: number;
  readonly innerBytes: number;
  /** The addresses from which, and up to which, it may touch the tensor. They are equal where it lies outside. */
  readonly start: number;
  readonly end: number;
  private readonly origin: number;

  constructor(
    private readonly map: TensorMap,
    private readonly corner: number[],
  ) {
    const elementBytes = tensorElementBytes(map.type);
    const first = Math.max(corner[0], 0);
    this.rowBytes = this.sizeBytes = map.box[0] * elementBytes;
    this.leadBytes = (first - corner[0]) * elementBytes;
    this.innerBytes = Math.max(Math.min(corner[0] + map.box[0], map.dims[0]) - first, 0) * elementBytes;
    this.start = this.origin = map.address + first * elementBytes;
    let [spanBytes, isEmpty] = [this.innerBytes, this.innerBytes === 0];
    for (let axis = 1; axis < map.dims.length; axis++) {
      const [from, to] = [Math.max(corner[axis], 0), Math.min(corner[axis] + map.box[axis], map.dims[axis])];
      this.sizeBytes *= Math.ceil(map.box[axis] / (map.elementStrides?.[axis] ?? 1));
      this.start += from * map.strideBytes[axis - 1];
      spanBytes += (to - 1 - from) * map.strideBytes[axis - 1];
      isEmpty ||= to <= from;
    }
    this.end = this.start + (isEmpty ? 0 : spanBytes);
  }

  /** The address of each row's first byte within the tensor; -1 for a row that lies outside. */
  rows(): number[] {
    const { map, corner } = this;
    let rows = [this.innerBytes > 0 ? this.origin : -1];
    for (let axis = 1; axis < map.dims.length; axis++) {
      const inner = rows;
      rows = [];
      for (let at = corner[axis]; at < corner[axis] + map.box[axis]; at += map.elementStrides?.[axis] ?? 1) {
        const isWithin = at >= 0 && at < map.dims[axis];
        for (const row of inner) rows.push(isWithin && row >= 0 ? row + at * map.strideBytes[axis - 1] : -1);
      }
    }
    return rows;
  }
}
