/** Each kernel counts SM cycles from 0, in 32-bit integers. A scoreboard keeps two more bits beside each time. */
export const MAX_KERNEL_CYCLES = 500_000_000;
export const NEVER = 0x3fffffff;
/** A scoreboard entry that holds nothing up. */
export const LONG_AGO = -0x100000;

/** SMs take turns, each running this many cycles. See `Calendar` for how they then share the memory system. */
export const QUANTUM_CYCLES = 128;
