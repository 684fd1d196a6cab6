/** Spreads numbered pieces of memory over `count` targets: lines over L2 slices, and DRAM rows over channels. */
export type AddressMapping = (piece: number, count: number) => number;

/** 30 well-mixed bits. */
export function scramble(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 15), 0x2c1b3c6d);
  return Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39) >>> 2;
}

export const ADDRESS_MAPPINGS = {
  /** Each run of `count` pieces covers every target once, from a hashed start: streams and strides both spread. */
  hashed: (piece, count) => ((piece % count) + (scramble((piece / count) | 0) % count)) % count,
  /** Plain interleaving. Strides that share a factor with the count crowd on few targets. */
  linear: (piece, count) => piece % count,
} satisfies Record<string, AddressMapping>;
