/** Scatters a 32-bit number evenly: the finaliser of MurmurHash3, offset so that 0 is no fixed point. */
export function scatter(value: number): number {
  let bits = (value + 0x9e3779b9) | 0;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}
