/**
 * What JavaScript and AssemblyScript spell differently. Files that both compile use these, and the chip is built with
 * `simulator/chip/bits.ts` in this file's place.
 */

export const imul: (a: i32, b: i32) => i32 = Math.imul;

export function popcount(bits: i32): i32 {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function lowestLane(mask: i32): i32 {
  return 31 - Math.clz32(mask & -mask);
}

/** An address as a number. GPUs have 49-bit virtual addresses; bits above the 53 that a number holds are dropped. */
export function joinAddress(low: i32, high: i32): f64 {
  return (high & 0x1fffff) * 0x1_0000_0000 + (low >>> 0);
}

export function lowWord(whole: f64): i32 {
  return whole | 0;
}

export function highWord(whole: f64): i32 {
  return (whole / 0x1_0000_0000) | 0;
}
