/** `mma` and `wmma`. The layout of a `wmma` fragment is the machine's to choose, and here it is that of `mma`. */
import type { Locator } from '../../machine/locator';
import { copyLoop } from '../../machine/lane-loop';
import { LANES } from '../../machine/lanes';
import { memoryPort, partOf, type Port, readWord, type Run, sequence } from '../../machine/ports';
import type { Site } from '../../program/site';
import { bitsOf } from '../../syntax/types';
import { accessing, spaceOf } from '../memory-modifiers';
import { piecesOf } from '../move';
import type { InstructionTable, Semantics } from '../table';
import { Fragment, type Role, shapeOf, TILE_ROWS } from './fragment';
import { warpProductOpcodes } from './opcodes';
import { A, B, C, productOf } from './product';
import { multiplyInQuadPairs } from './quad-pairs';
import { sparseMatrix } from './sparse';
import { joinWarp, moveTiles, TILE_ROW_BYTES, tileOpcode } from './tiles';

const multiply: Semantics = (site) => {
  const shape = shapeOf(site);
  // `wmma` leaves out the types of A and B when they are f16.
  const [dType, aType, bType, cType] = site.types.length === 2 ? site.types.toSpliced(1, 0, 'f16', 'f16') : site.types;
  if (!cType) site.fail('it needs four types');
  if (shape.k === 4 && aType === 'f16') return multiplyInQuadPairs(site);
  const isSparse = site.pick(['sp', 'sp::ordered_metadata']) !== undefined;
  site.has('row');
  site.has('col');
  joinWarp(site);
  const a = isSparse
    ? sparseMatrix(site, shape, aType)
    : new Fragment(site, site.operand(1), 'source', 'a', shape, aType);
  const b = new Fragment(site, site.operand(2), 'source', 'b', shape, bType);
  const c = new Fragment(site, site.operand(3), 'source', 'accumulator', shape, cType);
  const d = new Fragment(site, site.operand(0), 'target', 'accumulator', shape, dType);
  const addProduct = productOf(site, shape);
  site.usage.opcodes = warpProductOpcodes({ ...shape, k: isSparse ? shape.k / 2 : shape.k }, aType, dType);
  return (warp) => {
    a.read(warp, A);
    b.read(warp, B);
    c.read(warp, C);
    addProduct();
    d.write(warp, C);
  };
};

/** A fragment and the matrix in memory that it is loaded from or stored to. */
class Transfer {
  private readonly fragment: Fragment;
  private readonly bits: number;
  /** Whether a row of the fragment runs across the lines of the matrix, and not along one. */
  private readonly isCrosswise: boolean;
  private readonly stride: Port;

  constructor(
    private readonly site: Site,
    private readonly role: Role,
    private readonly stores: boolean,
  ) {
    const operand = site.operand(stores ? 1 : 0);
    this.fragment = new Fragment(site, operand, stores ? 'source' : 'target', role, shapeOf(site), site.type);
    this.bits = bitsOf(site.type);
    this.isCrosswise = site.choose({ row: role === 'b', col: role !== 'b' });
    const { rows, columns } = this.fragment;
    const given = site.operands.at(2);
    this.stride = given ? site.source(given, 'b32') : site.constant(this.isCrosswise ? rows : columns, 'b32');
    if (this.isCrosswise && this.bits < 8) site.fail('this layout is not allowed for its type');
    joinWarp(site);
  }

  run(): Run {
    const { ports, spare } = this.fragment;
    const usesTiles = this.bits === 16 && this.role !== 'accumulator' && spaceOf(this.site) === 'shared';
    const runs = usesTiles ? this.byTiles() : this.byRuns();
    if (spare.length > 0)
      runs.push(
        copyLoop(
          spare.map((_, at) => ports[at % ports.length]),
          spare,
        ),
      );
    return sequence(runs);
  }

  /** As the card does it, with `ldmatrix`. */
  private byTiles(): Run[] {
    const { ports, positions, columns } = this.fragment;
    this.site.usage.opcodes = [];
    return Array.from({ length: Math.ceil(ports.length / 4) }, (_, group) => {
      const tiles = ports.slice(4 * group, 4 * group + 4);
      const cornerOf = (lane: number): number => positions[(4 * group + ((lane >> 3) % tiles.length)) * LANES];
      const rowOf = (lane: number): number => cornerOf(lane) + (lane % TILE_ROWS) * (this.isCrosswise ? 1 : columns);
      this.site.usage.opcodes?.push(tileOpcode('LDSM', tiles.length, this.isCrosswise));
      return moveTiles(this.locator(TILE_ROW_BYTES, rowOf), tiles, this.isCrosswise, false);
    });
  }

  /** One access for each run of elements that are neighbours in memory. */
  private byRuns(): Run[] {
    const { ports, positions, elementsPerRegister, run } = this.fragment;
    const length = this.isCrosswise ? 1 : run;
    const bytes = (length * this.bits) / 8;
    const registerBytes = (elementsPerRegister * this.bits) / 8;
    return Array.from({ length: (ports.length * elementsPerRegister) / length }, (_, access) => {
      const [register, within] = [
        Math.floor((access * length) / elementsPerRegister),
        (access * length) % elementsPerRegister,
      ];
      const pieces = ports
        .slice(register, register + Math.ceil(bytes / registerBytes))
        .flatMap((port) => piecesOf(partOf(port, 'u8', (within * this.bits) / 8), Math.min(bytes, registerBytes)));
      const cells = pieces.map(({ type }, at) => memoryPort(type, 4 * at));
      const locator = this.locator(bytes, (lane) => positions[register * LANES + lane] + within);
      return accessing(locator, this.stores ? copyLoop(pieces, cells) : copyLoop(cells, pieces));
    });
  }

  private locator(bytes: number, positionOf: (lane: number) => number): Locator {
    const { site, stores, stride, bits, isCrosswise } = this;
    const { columns } = this.fragment;
    const locator = site.locator(site.operand(stores ? 0 : 1), spaceOf(site), stores ? 'writes' : 'reads', bytes);
    const rows = Int32Array.from({ length: LANES }, (_, lane) => positionOf(lane) / columns);
    const within = Int32Array.from({ length: LANES }, (_, lane) => positionOf(lane) % columns);
    const [lines, places] = isCrosswise ? [within, rows] : [rows, within];
    const distances = new Int32Array(LANES);
    locator.spread = (warp) => {
      const elements = readWord(warp, stride, 0);
      for (let lane = 0; lane < LANES; lane++) distances[lane] = ((lines[lane] * elements + places[lane]) * bits) >> 3;
      return distances;
    };
    return locator;
  }
}

export const WARP_MATRIX: InstructionTable = {
  '{mma,wmma.mma}.*': multiply,
  'wmma.load.*': (site) => new Transfer(site, site.choose<Role>({ a: 'a', b: 'b', c: 'accumulator' }), false).run(),
  'wmma.store.d.*': (site) => new Transfer(site, 'accumulator', true).run(),
};
