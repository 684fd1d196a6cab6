/** What an opcode says about the arithmetic that it does. */
import { mnemonicOf, opcodeFamily } from '../../src-shared/opcodes';

export interface MatrixShape {
  m: number;
  n: number;
  k: number;
  /** Of the A and B operands. */
  inputBits: number;
  accumulatorBits: number;
  /** Half of A is left out, so the product takes half the time. */
  sparse: boolean;
}

const INPUT_BITS: [RegExp, number][] = [
  [/^DMMA/, 64],
  [/^B[G]?MMA/, 1],
  [/\.[SU]4\b/, 4],
  [/^[IQO]G?MMA/, 8],
  [/\.TF32/, 32],
];

/** Reads `HMMA.16816.F32`, `HGMMA.64x128x16.F32` and the like. */
export function matrixShapeOf(opcode: string): MatrixShape {
  const [, m = 16, n = 8, k = 8] = /\.(\d+)x(\d+)x(\d+)/.exec(opcode) ?? /\.(16|8)(8)(\d+)/.exec(opcode) ?? [];
  const inputBits = INPUT_BITS.find(([pattern]) => pattern.test(opcode))?.[1] ?? 16;
  const accumulatorBits = inputBits === 64 ? 64 : /\d\.F16\b/.test(opcode) && !/\d\.F32/.test(opcode) ? 16 : 32;
  return { m: Number(m), n: Number(n), k: Number(k), inputBits, accumulatorBits, sparse: /\.SP\b/.test(opcode) };
}

/** Multiply-adds that one warp does in a matrix instruction. */
export function matrixMultiplyAdds(opcode: string): number {
  const { m, n, k, accumulatorBits } = matrixShapeOf(opcode);
  if (opcodeFamily(opcode) === 'warpgroupTensor') return (m * n * k) / 4;
  // Volta does four 8x8x4 products in four steps, or in two when it sums in FP16.
  if (opcode.includes('.STEP')) return (4 * m * n * k) / (accumulatorBits === 16 ? 2 : 4);
  return m * n * k;
}

const FLOPS_PER_LANE = new Map(
  Object.entries({ FADD: 1, FMUL: 1, FFMA: 2, DADD: 1, DMUL: 1, DFMA: 2, HADD2: 2, HMUL2: 2, HFMA2: 4 }),
);

/** Floating-point operations for each active lane. */
export function flopsPerLane(opcode: string): number {
  const mnemonic = mnemonicOf(opcode);
  if (/^[HDQO]G?MMA$/.test(mnemonic)) return (2 * matrixMultiplyAdds(opcode)) / 32;
  return FLOPS_PER_LANE.get(mnemonic.replace(/_?32I$/, '')) ?? 0;
}
