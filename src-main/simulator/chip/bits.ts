/** `trace/bits.ts` in WebAssembly's own instructions. */

export function imul(a: i32, b: i32): i32 {
  return a * b;
}

export function popcount(bits: i32): i32 {
  return popcnt(bits);
}

export function lowestLane(mask: i32): i32 {
  return ctz(mask);
}

/** Not in 64-bit integers: Binaryen 131 turns the widening of an unsigned word that was just loaded into a signed load. */
export function joinAddress(low: i32, high: i32): f64 {
  return f64(high & 0x1fffff) * 0x1_0000_0000 + f64(u32(low));
}

export function lowWord(whole: f64): i32 {
  return i32(i64(whole));
}

export function highWord(whole: f64): i32 {
  return i32(whole / 0x1_0000_0000);
}
