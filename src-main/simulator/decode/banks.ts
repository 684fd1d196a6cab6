/** What an instruction reads from the two register banks. */
import { REGISTERS } from '../../trace/model';
import { BANK_BITS, BANK_MASK, READ_WINDOW_CYCLES } from '../codes';

/** A register that is named twice is read once. */
export function bankDemandOf(registers: number[]): number {
  const general = [...new Set(registers)].filter((register) => register < REGISTERS.ZERO);
  const odd = general.filter((register) => register % 2 === 1).length;
  return Math.min(READ_WINDOW_CYCLES, general.length - odd) | (Math.min(READ_WINDOW_CYCLES, odd) << BANK_BITS);
}

export const readsIn = (demand: number): number => (demand & BANK_MASK) + (demand >> BANK_BITS);
