/**
 * A busy period lasts from when a launch starts on an idle GPU until the GPU is idle again. It counts the cycles that
 * are timed from 0, in 32-bit integers, and a scoreboard keeps two more bits beside each time.
 */
export const MAX_BUSY_CYCLES = 500_000_000;
export const NEVER = 0x3fffffff;

/** SMs take turns, each running this many cycles. See `Calendar` for how they then share the memory system. */
export const TURN_CYCLES = 512;

/** The work of a shared resource is counted in ticks, which are 64ths of a cycle. */
export const TICK_SHIFT = 6;
export const TICKS_PER_CYCLE = 1 << TICK_SHIFT;
