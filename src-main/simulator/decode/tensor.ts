/** How long the tensor cores take over a product. */
import { matrixMultiplyAdds, matrixShapeOf } from '../../trace/arithmetic';
import type { StaticInstruction } from '../../trace/model';
import { Pipe } from '../codes';
import type { Gpu } from '../config/parameters';
import type { Operation } from './operation';

export type ProductType = 'fp16' | 'bf16' | 'tf32' | 'fp64' | 'fp8' | 'fp4' | 'int8' | 'int4' | 'binary';

/** The first match wins; what matches none is FP16. */
const PRODUCT_TYPES: [RegExp, ProductType][] = [
  [/^DMMA/, 'fp64'],
  [/^BG?MMA/, 'binary'],
  [/^IG?MMA.*\.[SU]4\b/, 'int4'],
  [/^IG?MMA/, 'int8'],
  [/^OMMA/, 'fp4'],
  [/^QG?MMA/, 'fp8'],
  [/\.TF32/, 'tf32'],
  [/\.BF16/, 'bf16'],
];
/** The types whose rate a GeForce card halves when they are summed in FP32. */
const SLOWED_BY_FP32_SUMS: ProductType[] = ['fp16', 'bf16', 'tf32', 'fp8'];
const REFERENCE_PRODUCT = 'HMMA.16816.F16';
const SHARED_BYTES_PER_PASS = 128;

export function productTypeOf(opcode: string): ProductType {
  return PRODUCT_TYPES.find(([pattern]) => pattern.test(opcode))?.[1] ?? 'fp16';
}

/** Cycles for which a product holds a sub-core's tensor core at its full rate. */
export function productCycles(gpu: Gpu, opcode: string): number {
  const { accumulatorBits, sparse } = matrixShapeOf(opcode);
  const type = productTypeOf(opcode);
  const sumShare = accumulatorBits === 32 && SLOWED_BY_FP32_SUMS.includes(type) ? gpu['tensor.fp32SumShare'] : 1;
  const rate = gpu['tensor.fmaPerCycle'] * (type === 'fp16' ? 1 : gpu[`tensor.${type}Rate`]) * sumShare;
  return (matrixMultiplyAdds(opcode) * gpu['sm.subCores']) / (sparse ? 2 : 1) / rate;
}

/** Where `mma.sync` is slower than the tensor cores, FP64 still reaches their rate in its shapes of 16 rows. */
function warpShareOf(gpu: Gpu, opcode: string): number {
  const share = gpu['tensor.warpShare'];
  return share < 1 && productTypeOf(opcode) === 'fp64' ? matrixShapeOf(opcode).m / 16 : share;
}

export function warpProduct(gpu: Gpu, opcode: string): Partial<Operation> {
  const { 'tensor.latency': fullLatency, 'tensor.fixedLatencyShare': fixed } = gpu;
  if (gpu['tensor.interval'] > 0) return { pipe: Pipe.tensor, interval: gpu['tensor.interval'], latency: fullLatency };
  const cycles = productCycles(gpu, opcode);
  const interval = Math.max(1, Math.round(cycles / warpShareOf(gpu, opcode)));
  const work = Math.min(1, cycles / productCycles(gpu, REFERENCE_PRODUCT));
  const latency = Math.round(fullLatency * (fixed + (1 - fixed) * work));
  return { pipe: Pipe.tensor, interval, latency: Math.max(latency, interval + 2) };
}

/** B comes from shared memory, and so does A unless registers are named for it. Each warp reads a quarter. */
export function warpgroupPasses({ opcode, sources, destinations }: StaticInstruction): number {
  const { m, n, k, inputBits } = matrixShapeOf(opcode);
  const rows = sources.some((register) => register < 255 && !destinations.includes(register)) ? n : m + n;
  return Math.ceil((rows * k * inputBits) / 8 / 4 / SHARED_BYTES_PER_PASS);
}
