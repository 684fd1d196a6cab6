/** 64-bit arithmetic on 32-bit words. */

export function carryOf(a: number, b: number): number {
  return ((a & b) | ((a | b) & ~(a + b))) >>> 31;
}

export function borrowOf(a: number, b: number): number {
  return ((~a & b) | (~(a ^ b) & (a - b))) >>> 31;
}

export function highProductSigned(a: number, b: number): number {
  const aLow = a & 0xffff;
  const bLow = b & 0xffff;
  const aHigh = a >> 16;
  const bHigh = b >> 16;
  const middle = (Math.imul(aHigh, bLow) + (Math.imul(aLow, bLow) >>> 16)) | 0;
  const other = (Math.imul(aLow, bHigh) + (middle & 0xffff)) | 0;
  return (Math.imul(aHigh, bHigh) + (middle >> 16) + (other >> 16)) | 0;
}

export function highProductUnsigned(a: number, b: number): number {
  return (highProductSigned(a, b) + ((a >> 31) & b) + ((b >> 31) & a)) | 0;
}

/** The high word of `high:low << count`, for counts from 0 to 32. */
export function funnelLeft(low: number, high: number, count: number): number {
  return count === 0 ? high : count === 32 ? low : (high << count) | (low >>> (32 - count));
}

/** The low word of `high:low >> count`, for counts from 0 to 32. */
export function funnelRight(low: number, high: number, count: number): number {
  return funnelLeft(low, high, 32 - count);
}

/** Negative, zero or positive as a is below, equal to or above b. */
export function orderSigned(aLow: number, aHigh: number, bLow: number, bHigh: number): number {
  if (aHigh !== bHigh) return aHigh < bHigh ? -1 : 1;
  return aLow === bLow ? 0 : borrowOf(aLow, bLow) ? -1 : 1;
}

export function orderUnsigned(aLow: number, aHigh: number, bLow: number, bHigh: number): number {
  return orderSigned(aLow, aHigh ^ (1 << 31), bLow, bHigh ^ (1 << 31));
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

export function saturateWord(value: number): number {
  return clamp(value, -(2 ** 31), 2 ** 31 - 1);
}
