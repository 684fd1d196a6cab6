/** `wgmma`. Each of the four warps works out its own 16 rows, at once. */
import { KernelFault } from '../../machine/fault';
import { SHARED_START } from '../../machine/memory';
import { type Port, readPredicate, readWord, wordsOf } from '../../machine/ports';
import type { Warp } from '../../machine/warp';
import type { Site } from '../../program/site';
import { bitsOf } from '../../syntax/types';
import { type InstructionTable, NOTHING, type Semantics } from '../table';
import { Fragment, shapeOf, TILE_ROWS, unpackerOf } from './fragment';
import { warpgroupProductOpcode } from './opcodes';
import { A, B, C, productOf } from './product';
import { joinWarp, TILE_ROW_BYTES } from './tiles';

const WARP_ROWS = 16;
/** The bytes of a row of the swizzled pattern, by the top two bits of a descriptor. 16 is no swizzling. */
const SWIZZLE_BYTES = [16, 128, 64, 32];

/** Reads `rows` rows from `firstRow` on, of a matrix in shared memory. */
type MatrixReader = (warp: Warp, firstRow: number, rows: number, into: Float64Array) => void;

/** The PTX ISA's canonical layouts. A transposed matrix is contiguous along M or N, and any other along K. */
function describedMatrix(descriptor: Port, type: string, k: number, isTransposed: boolean): MatrixReader {
  const [lowPort, highPort] = wordsOf(descriptor);
  const bits = bitsOf(type);
  const unpack = unpackerOf(type);
  const [perWord, perPiece] = [32 / bits, (8 * TILE_ROW_BYTES) / bits];
  return (warp, firstRow, rows, into) => {
    const [low, high] = [readWord(warp, lowPort, 0), readWord(warp, highPort, 0)];
    const [start, leading, stride] = [low, low >> 16, high].map((field) => (field & 0x3fff) << 4);
    const width = SWIZZLE_BYTES[high >>> 30];
    const phase = (high >> 17) & 7;
    // The distances from one group of 8 lines to the next, and from one pattern's width to the next along a line.
    const [groupBytes, spanBytes] = isTransposed && width === TILE_ROW_BYTES ? [leading, stride] : [stride, leading];
    const { sharedStart, sharedEnd } = warp.block;
    const words = warp.memory.views.s32;
    const step = isTransposed ? k : 1;
    for (let row = 0; row < rows; row += isTransposed ? perPiece : 1) {
      for (let depth = 0; depth < k; depth += isTransposed ? 1 : perPiece) {
        const line = isTransposed ? depth : firstRow + row;
        const byte = ((isTransposed ? firstRow + row : depth) * bits) >> 3;
        const plain =
          start +
          (line >> 3) * groupBytes +
          (line % TILE_ROWS) * width +
          Math.floor(byte / width) * spanBytes +
          (byte % width);
        const address = plain ^ ((((plain >> 7) - phase) << 4) & (width - TILE_ROW_BYTES));
        if (address < SHARED_START || address + TILE_ROW_BYTES > sharedEnd)
          throw new KernelFault('out-of-bounds', warp, 0, `has a matrix descriptor that leads outside shared memory`);
        for (let word = 0; word < 4; word++)
          unpack(words[((sharedStart + address) >> 2) + word], into, row * k + depth + word * perWord * step, step);
      }
    }
  };
}

/** The operands after the first four, which not every type has. */
function optionsOf(site: Site, isAInRegisters: boolean): { scale: number; transposesA: boolean; transposesB: boolean } {
  const [scaleA = 1, scaleB = 1, ...flags] = site.operands.slice(4).map((_, at) => site.constantAt(4 + at));
  return { scale: scaleA * scaleB, transposesA: !isAInRegisters && flags[0] === 1, transposesB: flags.at(-1) === 1 };
}

const multiply: Semantics = (site) => {
  const whole = shapeOf(site);
  const shape = { ...whole, m: WARP_ROWS };
  const [dType, aType, bType] = site.types;
  if (!bType || bitsOf(aType) * shape.k !== 256) site.fail('its shape does not go with its types');
  const isAInRegisters = site.operand(1).kind === 'list';
  const { scale, transposesA, transposesB } = optionsOf(site, isAInRegisters);
  joinWarp(site);
  const fragmentA = isAInRegisters ? new Fragment(site, site.operand(1), 'source', 'a', shape, aType) : undefined;
  const readA: MatrixReader = fragmentA
    ? (warp) => fragmentA.read(warp, A)
    : describedMatrix(site.source(site.operand(1), 'b64'), aType, shape.k, transposesA);
  const readB = describedMatrix(site.source(site.operand(2), 'b64'), bType, shape.k, transposesB);
  const accumulates = site.source(site.operand(3), 'pred');
  const c = new Fragment(site, site.operand(0), 'source', 'accumulator', shape, dType);
  const d = new Fragment(site, site.operand(0), 'target', 'accumulator', shape, dType);
  const addProduct = productOf(site, shape, scale);
  site.usage.opcodes = [warpgroupProductOpcode(whole, aType, dType)];
  return (warp) => {
    readA(warp, (warp.index % 4) * WARP_ROWS, WARP_ROWS, A);
    readB(warp, 0, shape.n, B);
    if (readPredicate(warp, accumulates) & 1) c.read(warp, C);
    else C.fill(0, 0, WARP_ROWS * shape.n);
    addProduct();
    d.write(warp, C);
  };
};

export const WARPGROUP_MATRIX: InstructionTable = {
  'wgmma.mma_async.*': multiply,
  'wgmma.mma_async.sp.*': (site) => site.fail('sparse matrices are not supported'),
  'wgmma.{fence,commit_group,wait_group}.sync.aligned': () => NOTHING,
};
