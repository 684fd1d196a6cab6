import { InputError } from '../../src-shared/diagnostic';

/** Each kernel counts SM cycles from 0, in 32-bit integers. A scoreboard keeps two more bits beside each time. */
export const MAX_KERNEL_CYCLES = 500_000_000;
export const NEVER = 0x3fffffff;

/** SMs take turns, each running this many cycles. See `Calendar` for how they then share the memory system. */
export const QUANTUM_CYCLES = 512;

/** `Math.max` and `Math.min` are calls in all but V8's last tier, where a short simulation spends much of its time. */
export const later = (a: number, b: number): number => (a > b ? a : b);
export const sooner = (a: number, b: number): number => (a < b ? a : b);

export function tooLong(): InputError {
  return new InputError(`a launch runs for more than the limit of ${MAX_KERNEL_CYCLES.toLocaleString('en-US')} cycles`);
}
