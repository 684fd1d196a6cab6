import { FORMATS } from '../numeric/formats';
import type { Operand } from '../syntax/tree';
import { bytesOf, isFloat } from '../syntax/types';

const SCRATCH = new DataView(new ArrayBuffer(8));

export function floatBits(value: number, type: string): bigint {
  if (bytesOf(type) <= 2) return BigInt(FORMATS[type === 'bf16' ? 'bf16' : 'f16'].encode(value));
  if (bytesOf(type) === 4) SCRATCH.setFloat32(0, value);
  else SCRATCH.setFloat64(0, value);
  return bytesOf(type) === 4 ? BigInt(SCRATCH.getUint32(0)) : SCRATCH.getBigUint64(0);
}

/** The bits of a constant that is used as `type`; undefined for any other operand. */
export function literalBits(operand: Operand, type: string): bigint | undefined {
  if (operand.kind === 'float')
    return operand.bits?.bytes === bytesOf(type) ? operand.bits.value : floatBits(operand.value, type);
  if (operand.kind !== 'integer') return undefined;
  if (type === 'pred') return operand.value ? -1n : 0n;
  return isFloat(type) && bytesOf(type) >= 4 && !type.endsWith('x2')
    ? floatBits(Number(operand.value), type)
    : operand.value;
}
