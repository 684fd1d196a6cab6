/** Comparison and selection. */
import type { Output } from '../machine/lane-loop';
import { partOf, type Port, wordsOf } from '../machine/ports';
import { orderSigned, orderUnsigned } from '../numeric/words';
import type { Site } from '../program/site';
import { itemsOf } from '../syntax/tree';
import { bytesOf, elementOf, isFloat, isSigned } from '../syntax/types';
import { elementsOf, flusherOf } from './float-modifiers';
import type { InstructionTable, Semantics } from './table';

type Test = (a: number, b: number) => boolean;

export const COMPARISONS: Record<string, Test> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a < b || a > b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  lo: (a, b) => a < b,
  ls: (a, b) => a <= b,
  hi: (a, b) => a > b,
  hs: (a, b) => a >= b,
  equ: (a, b) => !(a < b || a > b),
  neu: (a, b) => a !== b,
  ltu: (a, b) => !(a >= b),
  leu: (a, b) => !(a > b),
  gtu: (a, b) => !(a <= b),
  geu: (a, b) => !(a < b),
  num: (a, b) => a === a && b === b,
  nan: (a, b) => a !== a || b !== b,
};

const COMBINERS: Record<string, (result: boolean, other: number) => boolean> = {
  and: (result, other) => result && other === 1,
  or: (result, other) => result || other === 1,
  xor: (result, other) => result !== (other === 1),
};

/** Of the predicate that is combined with it, and of the inputs of one element. */
type Outcome = (other: number, a: number, b: number, c: number, d: number) => boolean;

interface Comparison {
  inputs: Port[];
  /** For each element, its positions among the inputs. */
  elements: number[][];
  holds: Outcome;
  /** The same with the comparison negated, for the second result of `setp`. */
  fails: Outcome;
}

function comparisonOf(site: Site): Comparison {
  const { type } = site;
  const plain = site.choose(COMPARISONS);
  const flush = flusherOf(elementOf(type));
  const test: Test = site.has('ftz') ? (a, b) => plain(flush(a), flush(b)) : plain;
  const combine = COMBINERS[site.pick(['and', 'or', 'xor']) ?? ''] as (typeof COMBINERS)[string] | undefined;
  const [a, b, other = site.constant(0, 'pred')] = site.sources(combine ? [type, type, 'pred'] : [type, type]);
  const isLong = bytesOf(type) === 8 && !isFloat(type);
  const order = isSigned(type) ? orderSigned : orderUnsigned;
  const alone: Outcome = isLong ? (_, w, x, y, z) => test(order(w, x, y, z), 0) : (_, x, y) => test(x, y);
  const inputs = [other, ...[a, b].flatMap((port) => (isLong ? wordsOf(port) : elementsOf(port, type)))];
  return {
    inputs,
    elements: type.endsWith('x2') ? [0, 1].map((half) => [0, 1 + half, 3 + half]) : [[...inputs.keys()]],
    holds: combine ? (p, w, x, y, z) => combine(alone(p, w, x, y, z), p) : alone,
    fails: (p, w, x, y, z) => (combine ?? Boolean)(!alone(p, w, x, y, z), p),
  };
}

const setPredicate: Semantics = (site) => {
  const { inputs, elements, holds, fails } = comparisonOf(site);
  const outputs = itemsOf(site.operand(0)).map((operand, at): Output => ({
    port: site.target(operand, 'pred'),
    compute: at < elements.length ? holds : fails,
    from: elements[at % elements.length],
  }));
  return site.loop(inputs, outputs);
};

/** True is 1.0 in a floating-point result, and all ones in an integer. */
const setValue: Semantics = (site) => {
  const { inputs, elements, holds } = comparisonOf(site);
  const [type] = site.types;
  const truth = isFloat(type) ? 1 : -1;
  const result = site.target(site.operand(0), type);
  const isSplit = elements.length === 2 && !isFloat(type);
  const ports = isSplit ? [partOf(result, 's16', 0), partOf(result, 's16', 2)] : elementsOf(result, type);
  const compute = (p: number, w: number, x: number, y: number, z: number): number => (holds(p, w, x, y, z) ? truth : 0);
  return site.loop(
    inputs,
    ports.map((port, at) => ({ port, compute, from: elements[at] })),
  );
};

/** Picks the bits of a or of b. */
function select(
  conditionType: string,
  pickerOf: (site: Site) => (a: number, b: number, c: number) => number,
): Semantics {
  return (site) => {
    const [type] = site.types;
    const pieces = (port: Port): Port[] => (bytesOf(type) === 8 ? wordsOf(port) : [partOf(port, 's32', 0)]);
    const [a, b, condition] = site.sources([type, type, conditionType]);
    const results = pieces(site.target(site.operand(0), type));
    const compute = pickerOf(site);
    return site.loop(
      [condition, ...pieces(a), ...pieces(b)],
      results.map((port, at) => ({ port, compute, from: [1 + at, 1 + results.length + at, 0] })),
    );
  };
}

export const COMPARE: InstructionTable = {
  'setp.*': setPredicate,
  'set.*': setValue,
  'selp.*': select('pred', () => (a, b, c) => (c ? a : b)),
  'slct.*.s32': select('s32', () => (a, b, c) => (c >= 0 ? a : b)),
  'slct.*.f32': select('f32', (site) => {
    const read = site.has('ftz') ? flusherOf('f32') : Number;
    return (a, b, c) => (read(c) >= 0 ? a : b);
  }),
};
