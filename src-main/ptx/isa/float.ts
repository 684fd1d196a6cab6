/** Floating-point arithmetic. Approximate instructions give the correctly rounded value, which is within their bounds. */
import { type Arithmetic, arithmeticOf } from '../numeric/arithmetic';
import { isNegative, withoutLowWord } from '../numeric/doubles';
import { elementOf } from '../syntax/types';
import { type FloatFunction, floatLanes, flusherOf, roundingOf } from './float-modifiers';
import { type InstructionTable, lanes, type Semantics, words } from './table';

const FLOATS = '{f16,f16x2,bf16,bf16x2,f32,f32x2,f64}';

function rounded(sourceCount: number, pick: (arithmetic: Arithmetic) => FloatFunction): Semantics {
  return (site) => {
    site.pick(['approx', 'full']);
    return floatLanes(site, sourceCount, pick(arithmeticOf(elementOf(site.type), roundingOf(site))));
  };
}

const unary = (compute: FloatFunction): Semantics => rounded(1, () => compute);

/** The card's first guess for a double works on the high word alone. */
const roughDouble = (compute: (a: number) => number): Semantics =>
  unary((a) => withoutLowWord(compute(withoutLowWord(a))));

/** A NaN loses to a number, unless the instruction says `.NaN`. */
function extremum(choose: (a: number, b: number) => number): Semantics {
  return (site) => {
    const ofTwo = site.has('NaN') ? choose : (a: number, b: number) => (a !== a ? b : b !== b ? a : choose(a, b));
    const ofSizes = site.has('abs') ? (a: number, b: number) => ofTwo(Math.abs(a), Math.abs(b)) : ofTwo;
    if (site.operands.length === 4) return floatLanes(site, 3, (a, b, c) => ofSizes(ofSizes(a, b), c));
    if (!site.has('xorsign')) return floatLanes(site, 2, ofSizes);
    return floatLanes(site, 2, (a, b) => (isNegative(a) === isNegative(b) ? 1 : -1) * ofSizes(a, b));
  };
}

const testClass: Semantics = (site) => {
  const flush = flusherOf(site.type);
  const isSubnormal = (a: number): boolean => a !== 0 && flush(a) === 0;
  const test = site.choose<(a: number) => boolean>({
    finite: Number.isFinite,
    infinite: (a) => Math.abs(a) === Infinity,
    number: (a) => a === a,
    notanumber: Number.isNaN,
    normal: (a) => Number.isFinite(a) && !isSubnormal(a),
    subnormal: isSubnormal,
  });
  return lanes('pred T', test)(site);
};

const withSignOf = (sign: number, size: number): number => (sign & (1 << 31)) | (size & ~(1 << 31));

export const FLOAT: InstructionTable = {
  [`add.*.${FLOATS}`]: rounded(2, ({ add }) => add),
  [`sub.*.${FLOATS}`]: rounded(
    2,
    ({ add }) =>
      (a, b) =>
        add(a, -b),
  ),
  [`mul.*.${FLOATS}`]: rounded(2, ({ mul }) => mul),
  [`{fma,mad}.*.${FLOATS}`]: rounded(3, ({ fma }) => fma),
  'div.*.{f32,f64}': rounded(2, ({ div }) => div),
  'div.approx.*.f32': rounded(
    2,
    ({ div }) =>
      (a, b) =>
        div(a, Math.abs(b) > 2 ** 126 ? b * Infinity : b),
  ),
  'rcp.*.{f32,f64}': rounded(
    1,
    ({ div }) =>
      (a) =>
        div(1, a),
  ),
  'sqrt.*.{f32,f64}': rounded(1, ({ sqrt }) => sqrt),
  'rsqrt.*.{f32,f64}': unary((a) => 1 / Math.sqrt(a)),
  'rcp.approx.ftz.f64': roughDouble((a) => 1 / a),
  'rsqrt.approx.ftz.f64': roughDouble((a) => 1 / Math.sqrt(a)),
  'sin.*.f32': unary(Math.sin),
  'cos.*.f32': unary(Math.cos),
  'lg2.*.f32': unary(Math.log2),
  [`ex2.*.${FLOATS}`]: unary((a) => 2 ** a),
  [`tanh.*.${FLOATS}`]: unary(Math.tanh),
  [`abs.*.${FLOATS}`]: unary(Math.abs),
  [`neg.*.${FLOATS}`]: unary((a) => -a),
  [`min.*.${FLOATS}`]: extremum(Math.min),
  [`max.*.${FLOATS}`]: extremum(Math.max),
  'testp.*.{f32,f64}': testClass,
  'copysign.f32': lanes('b32 b32 b32', withSignOf),
  'copysign.f64': words(
    'T T T',
    (_a, _aHigh, b) => b,
    (_a, aHigh, _b, bHigh) => withSignOf(aHigh, bHigh),
  ),
};
