/** PTX's fundamental types. */

const NAMES_BY_BITS: [bits: number, names: string][] = [
  [1, 'pred b1'],
  [2, 's2 u2'],
  [4, 's4 u4'],
  [8, 'b8 s8 u8 e4m3 e5m2'],
  [16, 'b16 s16 u16 f16 bf16 e4m3x2 e5m2x2'],
  [32, 'b32 s32 u32 f32 tf32 f16x2 bf16x2 s16x2 u16x2'],
  [64, 'b64 s64 u64 f64 f32x2 texref samplerref surfref'],
  [128, 'b128'],
];

const BITS = new Map(NAMES_BY_BITS.flatMap(([bits, names]) => names.split(' ').map((name) => [name, bits])));

export function isType(name: string): boolean {
  return BITS.has(name);
}

export function bitsOf(type: string): number {
  return BITS.get(type) ?? 0;
}

export function bytesOf(type: string): number {
  return Math.ceil(bitsOf(type) / 8);
}

export function isFloat(type: string): boolean {
  return /^(f|bf|tf|e)\d/.test(type);
}

export function isSigned(type: string): boolean {
  return type.startsWith('s');
}

/** The type of each half of a packed pair such as `f16x2`; any other type is itself. */
export function elementOf(type: string): string {
  return type.replace(/x2$/, '');
}

export function alignUp(bytes: number, alignment: number): number {
  return Math.ceil(bytes / alignment) * alignment;
}
