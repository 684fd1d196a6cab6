/** The SASS that matrix products become. */
import { bitsOf } from '../../syntax/types';
import type { Shape } from './fragment';

function letterOf(inputType: string): string {
  if (inputType === 'f64') return 'D';
  return inputType === 'b1' ? 'B' : /^[su]/.test(inputType) ? 'I' : inputType.startsWith('e') ? 'Q' : 'H';
}

function suffixOf(inputType: string, resultType: string): string {
  if (/^[su]/.test(inputType)) return `.${inputType}.${inputType}`.toUpperCase();
  if (inputType === 'f64' || inputType === 'b1') return '';
  return `.${resultType}${inputType === 'f16' ? '' : `.${inputType}`}`.toUpperCase();
}

/** The tensor cores take 16 by 8 results at a time, or 8 by 8. */
export function warpProductOpcodes({ m, n, k }: Shape, inputType: string, resultType: string): string[] {
  const rows = m * n === 64 ? 8 : 16;
  const depth = Math.min(k, Math.max(256 / bitsOf(inputType), 16));
  const opcode = `${letterOf(inputType)}MMA.${rows}8${depth}${suffixOf(inputType, resultType)}`;
  return Array<string>((m * n * k) / (rows * 8 * depth)).fill(opcode);
}

export function warpgroupProductOpcode({ m, n, k }: Shape, inputType: string, resultType: string): string {
  return `${letterOf(inputType)}GMMA.${m}x${n}x${k}${suffixOf(inputType, resultType)}`;
}
