/** Correctly rounded arithmetic in every format and rounding mode. */
import { neighbour, productError, sumError, sumToOdd, toFixedPoint } from './doubles';
import { type FloatFormat, formatOf, type Rounding, roundsInward } from './formats';

export interface Arithmetic {
  add: (a: number, b: number) => number;
  mul: (a: number, b: number) => number;
  fma: (a: number, b: number, c: number) => number;
  div: (a: number, b: number) => number;
  sqrt: (a: number) => number;
}

const FIXED_POINT_BITS = 1074n;

/** `a * b + c` as a whole number of 2^-2148. */
function exactFma(a: number, b: number, c: number): bigint {
  return toFixedPoint(a) * toFixedPoint(b) + (toFixedPoint(c) << FIXED_POINT_BITS);
}

/** The sign of `a * b + c - result`. */
function errorSign(a: number, b: number, c: number, result: number): number {
  return Math.sign(Number(exactFma(a, b, c) - (toFixedPoint(result) << FIXED_POINT_BITS)));
}

function fmaAtExtremes(a: number, b: number, c: number): number {
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const exact = exactFma(a, b, c);
  const size = exact < 0n ? -exact : exact;
  const dropped = BigInt(Math.max(size.toString(2).length - 53, 1074));
  const rounded = (size + (1n << (dropped - 1n)) - 1n + ((size >> dropped) & 1n)) >> dropped;
  return (exact < 0n ? -1 : 1) * Number(rounded) * 2 ** (Number(dropped) - 2148);
}

/** Boldo and Melquiond's emulation: the small parts are summed to odd, so the last addition rounds once. */
function fmaDouble(a: number, b: number, c: number): number {
  const product = a * b;
  const size = Math.abs(product);
  if (!(size > 1e-270 && size + Math.abs(a) + Math.abs(b) + Math.abs(c) < 1e290)) return fmaAtExtremes(a, b, c);
  const sum = product + c;
  return sum + sumToOdd(sumError(product, c, sum), productError(a, b, product));
}

/** The product is exact in a double. Rounding twice can only go wrong from a point halfway between two floats. */
function fmaSingle(a: number, b: number, c: number): number {
  const sum = a * b + c;
  const rounded = Math.fround(sum);
  const mirrored = sum + (sum - rounded);
  return Math.fround(mirrored) !== mirrored || rounded === sum ? rounded : sumToOdd(a * b, c);
}

/** Storing the result in an f32 or f64 register does the rounding. */
const NEAREST_DOUBLE: Arithmetic = {
  add: (a, b) => a + b,
  mul: (a, b) => a * b,
  fma: fmaDouble,
  div: (a, b) => a / b,
  sqrt: Math.sqrt,
};

/** When rounding down, terms that cancel give -0. */
function zeroSum(a: number, b: number, mode: Rounding): number {
  return mode === 'rm' ? -(-a - b) : a + b;
}

function narrow(format: FloatFormat, mode: Rounding): Arithmetic {
  const add = (a: number, b: number): number => (a === -b ? zeroSum(a, b, mode) : format.round(sumToOdd(a, b), mode));
  return {
    add,
    mul: (a, b) => format.round(a * b, mode),
    fma: (a, b, c) => add(a * b, c),
    div: (a, b) => format.round(a / b, mode),
    sqrt: (a) => format.round(Math.sqrt(a), mode),
  };
}

function directedDouble(mode: Rounding): Arithmetic {
  /** Moves the nearest result by one place where the exact one lies on the side that the mode rounds to. */
  function direct(nearest: number, operands: number[], error: () => number): number {
    if (nearest !== nearest || !operands.every(Number.isFinite)) return nearest;
    if (!Number.isFinite(nearest)) return roundsInward(mode, nearest) ? neighbour(nearest, -nearest) : nearest;
    const direction = mode === 'rp' ? 1 : mode === 'rm' ? -1 : -Math.sign(nearest);
    return direction !== 0 && error() === direction ? neighbour(nearest, direction) : nearest;
  }
  function fma(a: number, b: number, c: number): number {
    const nearest = fmaDouble(a, b, c);
    if (nearest === 0 && exactFma(a, b, c) === 0n) return zeroSum(a * b, c, mode);
    return direct(nearest, [a, b, c], () => errorSign(a, b, c, nearest));
  }
  return {
    add: (a, b) => fma(a, 1, b),
    mul: (a, b) => direct(a * b, [a, b], () => errorSign(a, b, 0, a * b)),
    fma,
    div: (a, b) => (b === 0 ? a / b : direct(a / b, [a, b], () => Math.sign(b) * errorSign(-a / b, b, a, 0))),
    sqrt: (a) => direct(Math.sqrt(a), [a], () => errorSign(-Math.sqrt(a), Math.sqrt(a), a, 0)),
  };
}

export function arithmeticOf(type: string, mode: Rounding): Arithmetic {
  const format = formatOf(type);
  if (!format) return mode === 'rn' ? NEAREST_DOUBLE : directedDouble(mode);
  return type === 'f32' && mode === 'rn' ? { ...NEAREST_DOUBLE, fma: fmaSingle } : narrow(format, mode);
}
