import { MAX_BUSY_CYCLES, TICKS_PER_CYCLE } from '../time';

export function later(a: i32, b: i32): i32 {
  return max(a, b);
}

export function sooner(a: i32, b: i32): i32 {
  return min(a, b);
}

/** Rounds a time that parameters give. One that no launch could last is cut, so that sums of a few stay in range. */
export function rounded(time: f64): i32 {
  return i32(min(Math.round(time), MAX_BUSY_CYCLES));
}

export function ticksOf(cycles: f64): i32 {
  return rounded(cycles * TICKS_PER_CYCLE);
}
