import { InputError } from '../../src-shared/diagnostic';

/** Each kernel counts SM cycles from 0, in 32-bit integers. A scoreboard keeps two more bits beside each time. */
export const MAX_KERNEL_CYCLES = 500_000_000;
export const NEVER = 0x3fffffff;

/** SMs take turns, each running this many cycles. See `Calendar` for how they then share the memory system. */
export const QUANTUM_CYCLES = 512;

export function tooLong(): InputError {
  return new InputError(`a launch runs for more than the limit of ${MAX_KERNEL_CYCLES.toLocaleString('en-US')} cycles`);
}
