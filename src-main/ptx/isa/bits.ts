/** Logic, shifts and bit fields. */
import { popcount } from '../../trace/layout';
import { readPredicate, writePredicate } from '../machine/ports';
import { funnelLeft, funnelRight } from '../numeric/words';
import { bitsOf, isSigned } from '../syntax/types';
import { type InstructionTable, lanes, type Semantics, typesOf, words } from './table';

const { clz32, min } = Math;

/** Predicates are masks, so one operation serves the whole warp. */
function onMasks(signature: string, compute: (a: number, b: number) => number): Semantics {
  return (site) => {
    const [a, b = a] = site.sources(typesOf(signature, site).slice(1));
    const result = site.target(site.operand(0), 'pred');
    return (warp, mask) => writePredicate(warp, result, mask, compute(readPredicate(warp, a), readPredicate(warp, b)));
  };
}

function logic(name: string, compute: (a: number, b: number) => number): InstructionTable {
  return {
    [`${name}.pred`]: onMasks('T T T', compute),
    [`${name}.b{16,32}`]: lanes('T T T', compute),
    [`${name}.b64`]: words(
      'T T T',
      (a, _, b) => compute(a, b),
      (_a, aHigh, _b, bHigh) => compute(aHigh, bHigh),
    ),
  };
}

function lookUp(a: number, b: number, c: number, table: number): number {
  let result = 0;
  for (let row = 0; row < 8; row++)
    result |= -((table >> row) & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

const shiftLeft = (a: number, count: number): number => (count > 31 ? 0 : a << count);
const shiftRightUnsigned = (a: number, count: number): number => (count > 31 ? 0 : a >>> count);
const shiftRightSigned = (a: number, count: number): number => a >> min(count, 31);

function shiftRight64(shift: typeof shiftRightSigned): Semantics {
  return words(
    'T T u32',
    (low, high, count) => (count < 32 ? funnelRight(low, high, count) : shift(high, count - 32)),
    (_, high, count) => shift(high, count),
  );
}

function reverse(word: number): number {
  let bits = ((word >>> 1) & 0x55555555) | ((word & 0x55555555) << 1);
  bits = ((bits >>> 2) & 0x33333333) | ((bits & 0x33333333) << 2);
  bits = ((bits >>> 4) & 0x0f0f0f0f) | ((bits & 0x0f0f0f0f) << 4);
  return (bits >>> 24) | ((bits >>> 8) & 0xff00) | ((bits & 0xff00) << 8) | (bits << 24);
}

const leadingZeros64 = (low: number, high: number): number => (high === 0 ? 32 + clz32(low) : clz32(high));

/** The position of the highest bit that differs from the sign. */
const findBit: Semantics = (site) => {
  const top = bitsOf(site.type) - 1;
  const signed = isSigned(site.type);
  const asShift = site.has('shiftamt');
  return words('b32 T', (low, high = signed ? low >> 31 : 0) => {
    const sign = signed ? high >> 31 : 0;
    const position = 63 - leadingZeros64(low ^ sign, high ^ sign);
    return asShift && position >= 0 ? top - position : position;
  })(site);
};

function findNthSet(mask: number, base: number, offset: number): number {
  if (offset === 0) return (mask >>> base) & 1 ? base : -1;
  for (let at = base, left = Math.abs(offset); at >= 0 && at < 32; at += Math.sign(offset))
    if ((mask >>> at) & 1 && --left === 0) return at;
  return -1;
}

/** The lowest `length` bits. */
const ones = (length: number): number => ~shiftLeft(-1, length);

function signExtend(value: number, length: number): number {
  return length === 0 ? 0 : length > 31 ? value : (value << (32 - length)) >> (32 - length);
}

function insert(field: number, base: number, position: number, length: number): number {
  const place = shiftLeft(ones(length), position);
  return (base & ~place) | ((field << position) & place);
}

function insert64(field: bigint, base: bigint, position: number, length: number): bigint {
  const place = ((1n << BigInt(length)) - 1n) << BigInt(position);
  return (base & ~place) | ((field << BigInt(position)) & place);
}

/** Each digit of `selectors` picks a byte of b:a for one byte of the result; with 8 added, that byte's sign. */
function permute(a: number, b: number, selectors: number): number {
  let result = 0;
  for (let at = 0; at < 4; at++) {
    const selector = selectors >> (4 * at);
    const byte = ((selector & 4 ? b : a) >> (8 * (selector & 3))) & 0xff;
    result |= (selector & 8 ? -(byte >> 7) & 0xff : byte) << (8 * at);
  }
  return result;
}

/** The selectors that each mode of `prmt` has for the low two bits of its third source. */
const PERMUTE_MODES = {
  f4e: [0x3210, 0x4321, 0x5432, 0x6543],
  b4e: [0x5670, 0x6701, 0x7012, 0x0123],
  rc8: [0x0000, 0x1111, 0x2222, 0x3333],
  ecl: [0x3210, 0x3211, 0x3222, 0x3333],
  ecr: [0x0000, 0x1110, 0x2210, 0x3210],
  rc16: [0x1010, 0x3232, 0x1010, 0x3232],
};

/** Fields take their position and length from the low byte of a register, which the type `u8` reads. */
export const BITS: InstructionTable = {
  ...logic('and', (a, b) => a & b),
  ...logic('or', (a, b) => a | b),
  ...logic('xor', (a, b) => a ^ b),
  'mov.pred': onMasks('T T', (a) => a),
  'not.pred': onMasks('T T', (a) => ~a),
  'not.b{16,32}': lanes('T T', (a) => ~a),
  'not.b64': words(
    'T T',
    (low) => ~low,
    (_, high) => ~high,
  ),
  'cnot.b{16,32}': lanes('T T', (a) => Number(a === 0)),
  'cnot.b64': words(
    'T T',
    (low, high) => Number((low | high) === 0),
    () => 0,
  ),
  'lop3.b32': lanes('T T T T T', lookUp),

  'shl.b{16,32}': lanes('T T u32', shiftLeft),
  'shl.b64': words(
    'T T u32',
    (low, _, count) => shiftLeft(low, count),
    (low, high, count) => (count < 32 ? funnelLeft(low, high, count) : shiftLeft(low, count - 32)),
  ),
  'shr.{b,u}{16,32}': lanes('T T u32', shiftRightUnsigned),
  'shr.s{16,32}': lanes('T T u32', shiftRightSigned),
  'shr.{b,u}64': shiftRight64(shiftRightUnsigned),
  'shr.s64': shiftRight64(shiftRightSigned),
  'shf.l.wrap.b32': lanes('T T T T', (a, b, count) => funnelLeft(a, b, count & 31)),
  'shf.r.wrap.b32': lanes('T T T T', (a, b, count) => funnelRight(a, b, count & 31)),
  'shf.l.clamp.b32': lanes('T T T u32', (a, b, count) => funnelLeft(a, b, min(count, 32))),
  'shf.r.clamp.b32': lanes('T T T u32', (a, b, count) => funnelRight(a, b, min(count, 32))),

  'popc.b32': lanes('T T', popcount),
  'popc.b64': words('b32 T', (low, high) => popcount(low) + popcount(high)),
  'clz.b32': lanes('T T', clz32),
  'clz.b64': words('b32 T', leadingZeros64),
  'brev.b32': lanes('T T', reverse),
  'brev.b64': words(
    'T T',
    (_, high) => reverse(high),
    (low) => reverse(low),
  ),
  'bfind.*.{s,u}{32,64}': findBit,
  'fns.b32': lanes('T T T T', findNthSet),

  'bfe.u32': lanes('b32 b32 u8 u8', (a, position, length) => shiftRightUnsigned(a, position) & ones(length)),
  'bfe.s32': lanes('T T u8 u8', (a, position, length) => signExtend(shiftRightSigned(a, position), length)),
  'bfe.{s,u}64': (site) => {
    const narrow = isSigned(site.type) ? 'asIntN' : 'asUintN';
    const extract = (a: bigint, position: number, length: number): bigint =>
      BigInt[narrow](length, a >> BigInt(position));
    return site.compute(typesOf('T T u8 u8', site), extract);
  },
  'bfi.b32': lanes('T T T u8 u8', insert),
  'bfi.b64': (site) => site.compute(typesOf('T T T u8 u8', site), insert64),
  'szext.wrap.u32': lanes('b32 b32 b32', (a, length) => a & ones(length & 31)),
  'szext.clamp.u32': lanes('b32 b32 u32', (a, length) => a & ones(length)),
  'szext.wrap.s32': lanes('T T b32', (a, length) => signExtend(a, length & 31)),
  'szext.clamp.s32': lanes('T T u32', signExtend),
  'bmsk.wrap.b32': lanes('T T T', (position, length) => ones(length & 31) << position),
  'bmsk.clamp.b32': lanes('T u32 u32', (position, length) => shiftLeft(ones(length), position)),
  'prmt.b32': lanes('T T T T', permute),
  'prmt.*.b32': (site) => {
    const selectors = site.choose(PERMUTE_MODES);
    return lanes('T T T T', (a, b, c) => permute(a, b, selectors[c & 3]))(site);
  },
};
