/** Extended precision: additions that take and give the carry flag. */
import type { Output } from '../machine/lane-loop';
import type { Site } from '../program/site';
import type { Operand } from '../syntax/tree';
import { bitsOf, isSigned } from '../syntax/types';
import type { InstructionTable, Semantics } from './table';

/** Of the flag and the unsigned sources: a result that may be one bit too long. */
type Total = (flag: bigint, a: bigint, b: bigint, c: bigint) => bigint;

function withCarry(sourceCount: number, totalOf: (site: Site) => Total): Semantics {
  return (site) => {
    const bits = bitsOf(site.type);
    const { name } = site.instruction;
    const flag: Operand = { kind: 'register', register: site.symbols.carry };
    const inputs = site.sources(Array<string>(sourceCount).fill(`u${bits}`));
    inputs.unshift(name.endsWith('c') ? site.source(flag, 'pred') : site.constant(Number(name === 'sub'), 'pred'));
    const total = totalOf(site);
    const whole = (carry: number, a: number, b: number, c = 0): bigint =>
      total(BigInt(carry), BigInt(a), BigInt(b), BigInt(c));
    const result: typeof whole | ((...values: Parameters<typeof whole>) => number) =
      bits === 64 ? whole : (...values) => Number(whole(...values));
    const outputs: Output[] = [{ port: site.target(site.operand(0), site.type), compute: result }];
    const carries = (...values: Parameters<typeof whole>): boolean => whole(...values) >> BigInt(bits) !== 0n;
    if (site.has('cc')) outputs.push({ port: site.target(flag, 'pred'), compute: carries });
    return site.loop(inputs, outputs);
  };
}

/** The card adds the complement, so its flag is set where there is no borrow. NVIDIA's 128-bit division relies on that. */
function subtract({ type }: Site): Total {
  return (flag, a, b) => a + BigInt.asUintN(bitsOf(type), ~b) + flag;
}

function multiplyAdd(site: Site): Total {
  const bits = bitsOf(site.type);
  const shift = BigInt(site.choose({ lo: 0, hi: bits }));
  const read = (value: bigint): bigint => (isSigned(site.type) ? BigInt.asIntN(bits, value) : value);
  return (flag, a, b, c) => BigInt.asUintN(bits, (read(a) * read(b)) >> shift) + c + flag;
}

export const CARRY: InstructionTable = {
  '{add,addc}.*.{s,u}{32,64}': withCarry(2, () => (flag, a, b) => a + b + flag),
  '{sub,subc}.*.{s,u}{32,64}': withCarry(2, subtract),
  '{mad,madc}.*.{s,u}{32,64}': withCarry(3, multiplyAdd),
};
