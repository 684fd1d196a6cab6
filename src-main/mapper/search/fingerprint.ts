const WORD = 2 ** 32;

/** Folds a whole number into a 53-bit hash. The hash is stirred first, so any whole number may serve as a seed. */
export function mix(hash: number, value: number): number {
  let low = Math.imul(hash, 0x85ebca6b);
  let high = Math.imul((hash / WORD) ^ low ^ (low >>> 13), 0xc2b2ae35) + 0x27d4eb2f;
  low = Math.imul(low ^ (high >>> 15) ^ value, 0x9e3779b1);
  high = Math.imul(high ^ (value / WORD) ^ low ^ (low >>> 16), 0x85ebca77);
  low = Math.imul(low ^ (high >>> 14), 0x165667b1);
  return (high >>> 11) * WORD + ((low ^ high) >>> 0);
}
