const WORD = 2 ** 32;

/** Folds a whole number of up to 53 bits into a 53-bit hash. */
export function mix(hash: number, value: number): number {
  let low = Math.imul(hash ^ value, 0x85ebca6b) + 0x27d4eb2f;
  let high = Math.imul((hash / WORD) ^ Math.imul(value / WORD, 0x165667b1) ^ (low >>> 15), 0xc2b2ae35);
  low = Math.imul(low ^ (high >>> 13), 0x9e3779b1);
  high = Math.imul(high ^ (low >>> 16), 0x85ebca77);
  return (high >>> 11) * WORD + ((low ^ (low >>> 15)) >>> 0);
}
