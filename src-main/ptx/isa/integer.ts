/** Integer arithmetic. Storing a result wraps it to its type. */
import { partOf } from '../machine/ports';
import { borrowOf, carryOf, highProductSigned, highProductUnsigned, saturateWord } from '../numeric/words';
import { isSigned } from '../syntax/types';
import { bigLanes, type InstructionTable, lanes, type NumberFunction, type Semantics, words } from './table';

const { imul } = Math;

function highOfProduct(aLow: number, aHigh: number, bLow: number, bHigh: number): number {
  return (highProductUnsigned(aLow, bLow) + imul(aLow, bHigh) + imul(aHigh, bLow)) | 0;
}

const signed24 = (value: number): number => (value << 8) >> 8;
const unsigned24 = (value: number): number => value & 0xffffff;

/** `mul24` and `mad24`, whose high half is bits 16 to 47. */
const multiply24: Semantics = (site) => {
  const narrow = isSigned(site.type) ? signed24 : unsigned24;
  const divisor = site.choose({ lo: 1, hi: 0x10000 });
  const finish = site.has('sat') ? saturateWord : Number;
  const compute = (a: number, b: number, c = 0): number =>
    finish((Math.floor((narrow(a) * narrow(b)) / divisor) | 0) + c);
  return lanes(site.instruction.name === 'mad24' ? 'T T T T' : 'T T T', compute)(site);
};

/** `dp4a` and `dp2a`: the parts of a, times as many bytes of b. */
function dotProduct(aBits: 8 | 16): Semantics {
  return (site) => {
    const [a, b, c] = site.sources(['b32', 'b32', 'b32']);
    const [aSign, bSign] = site.types.map((type) => (isSigned(type) ? 's' : 'u'));
    if (!bSign) site.fail('it needs a type for each source');
    const first = aBits === 16 ? site.choose({ lo: 0, hi: 2 }) : 0;
    const pairs = Array.from({ length: 32 / aBits }, (_, at) => [
      partOf(a, `${aSign}${aBits}`, (at * aBits) / 8),
      partOf(b, `${bSign}8`, first + at),
    ]);
    const compute = (
      sum: number,
      a0: number,
      b0: number,
      a1: number,
      b1: number,
      a2 = 0,
      b2 = 0,
      a3 = 0,
      b3 = 0,
    ): number => sum + a0 * b0 + a1 * b1 + a2 * b2 + a3 * b3;
    return site.loop([c, ...pairs.flat()], [{ port: site.target(site.operand(0), 's32'), compute }]);
  };
}

/** Both 16-bit halves of a word. */
function halves(compute: NumberFunction): Semantics {
  return (site) => {
    const type = isSigned(site.type) ? 's16' : 'u16';
    const inputs = site.sources(['b32', 'b32']).flatMap((port) => [partOf(port, type, 0), partOf(port, type, 2)]);
    const result = site.target(site.operand(0), 'b32');
    return site.loop(
      inputs,
      [0, 1].map((half) => ({ port: partOf(result, type, 2 * half), compute, from: [half, 2 + half] })),
    );
  };
}

/** Division by zero is left to the machine, and the card gives all ones. */
export const INTEGER: InstructionTable = {
  'add.{s,u}{16,32}': lanes('T T T', (a, b) => a + b),
  'add.sat.s32': lanes('T T T', (a, b) => saturateWord(a + b)),
  'add.{s,u}16x2': halves((a, b) => a + b),
  'add.{s,u}64': words(
    'T T T',
    (a, _, b) => a + b,
    (a, aHigh, b, bHigh) => aHigh + bHigh + carryOf(a, b),
  ),
  'sub.{s,u}{16,32}': lanes('T T T', (a, b) => a - b),
  'sub.sat.s32': lanes('T T T', (a, b) => saturateWord(a - b)),
  'sub.{s,u}64': words(
    'T T T',
    (a, _, b) => a - b,
    (a, aHigh, b, bHigh) => aHigh - bHigh - borrowOf(a, b),
  ),

  'mul.lo.{s,u}{16,32}': lanes('T T T', imul),
  'mul.lo.{s,u}64': words('T T T', (a, _, b) => imul(a, b), highOfProduct),
  'mul.hi.{s,u}16': lanes('T T T', (a, b) => imul(a, b) >> 16),
  'mul.hi.s32': lanes('T T T', highProductSigned),
  'mul.hi.u32': lanes('b32 b32 b32', highProductUnsigned),
  'mul.hi.{s,u}64': bigLanes('T T T', (a, b) => (a * b) >> 64n),
  'mul.wide.{s,u}16': lanes('b32 T T', imul),
  'mul.wide.s32': words('b64 T T', imul, highProductSigned),
  'mul.wide.u32': words('b64 b32 b32', imul, highProductUnsigned),

  'mad.lo.{s,u}{16,32}': lanes('T T T T', (a, b, c) => imul(a, b) + c),
  'mad.lo.{s,u}64': words(
    'T T T T',
    (a, _aHigh, b, _bHigh, c) => imul(a, b) + c,
    (a, aHigh, b, bHigh, c, cHigh) => highOfProduct(a, aHigh, b, bHigh) + cHigh + carryOf(imul(a, b), c),
  ),
  'mad.hi.{s,u}16': lanes('T T T T', (a, b, c) => (imul(a, b) >> 16) + c),
  'mad.hi.s32': lanes('T T T T', (a, b, c) => highProductSigned(a, b) + c),
  'mad.hi.sat.s32': lanes('T T T T', (a, b, c) => saturateWord(highProductSigned(a, b) + c)),
  'mad.hi.u32': lanes('b32 b32 b32 b32', (a, b, c) => highProductUnsigned(a, b) + c),
  'mad.hi.{s,u}64': bigLanes('T T T T', (a, b, c) => ((a * b) >> 64n) + c),
  'mad.wide.{s,u}16': lanes('b32 T T b32', (a, b, c) => imul(a, b) + c),
  'mad.wide.s32': words(
    'b64 T T b64',
    (a, b, c) => imul(a, b) + c,
    (a, b, c, cHigh) => highProductSigned(a, b) + cHigh + carryOf(imul(a, b), c),
  ),
  'mad.wide.u32': words(
    'b64 b32 b32 b64',
    (a, b, c) => imul(a, b) + c,
    (a, b, c, cHigh) => highProductUnsigned(a, b) + cHigh + carryOf(imul(a, b), c),
  ),
  '{mul24,mad24}.*.{s,u}32': multiply24,
  'dp4a.*': dotProduct(8),
  'dp2a.*': dotProduct(16),

  'div.{s,u}{16,32}': lanes('T T T', (a, b) => (b === 0 ? -1 : Math.trunc(a / b))),
  'div.{s,u}64': bigLanes('T T T', (a, b) => (b === 0n ? -1n : a / b)),
  'rem.{s,u}{16,32}': lanes('T T T', (a, b) => (b === 0 ? -1 : a - imul(Math.trunc(a / b), b))),
  'rem.{s,u}64': bigLanes('T T T', (a, b) => (b === 0n ? -1n : a % b)),

  'abs.s{16,32}': lanes('T T', Math.abs),
  'abs.s64': bigLanes('T T', (a) => (a < 0n ? -a : a)),
  'neg.s{16,32}': lanes('T T', (a) => 0 - a),
  'neg.s64': words(
    'T T',
    (a) => 0 - a,
    (a, aHigh) => ~aHigh + Number(a === 0),
  ),
  'sad.{s,u}{16,32}': lanes('T T T T', (a, b, c) => c + Math.abs(a - b)),
  'sad.{s,u}64': bigLanes('T T T T', (a, b, c) => c + (a < b ? b - a : a - b)),
  'min.{s,u}{16,32}': lanes('T T T', Math.min),
  'max.{s,u}{16,32}': lanes('T T T', Math.max),
  'min.{s,u}64': bigLanes('T T T', (a, b) => (a < b ? a : b)),
  'max.{s,u}64': bigLanes('T T T', (a, b) => (a > b ? a : b)),
  'min.{s,u}16x2': halves(Math.min),
  'max.{s,u}16x2': halves(Math.max),
  'min.relu.s32': lanes('T T T', (a, b) => Math.max(Math.min(a, b), 0)),
  'max.relu.s32': lanes('T T T', (a, b) => Math.max(a, b, 0)),
  'min.relu.s16x2': halves((a, b) => Math.max(Math.min(a, b), 0)),
  'max.relu.s16x2': halves((a, b) => Math.max(a, b, 0)),
};
