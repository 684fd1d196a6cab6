/** The form of the instruction tables. `OpcodeTable` says how their keys are read. */
import type { LaneFunction } from '../machine/lane-loop';
import { type Run, wordsOf } from '../machine/ports';
import type { Site } from '../program/site';
import { bytesOf } from '../syntax/types';

export type Semantics = (site: Site) => Run;
export type InstructionTable = Record<string, Semantics>;

export type NumberFunction = (...values: number[]) => number | boolean;

/** For an instruction that changes nothing here, or whose whole effect is a `Control`. */
export const NOTHING: Run = () => {};

/** A signature lists the types of the result and of the sources. `T` is the instruction's own type. */
export function typesOf(signature: string, { type }: Site): string[] {
  return signature.split(' ').map((name) => (name === 'T' ? type : name));
}

function of(signature: string, compute: LaneFunction): Semantics {
  return (site) => site.compute(typesOf(signature, site), compute);
}

export function lanes(signature: string, compute: NumberFunction): Semantics {
  return of(signature, compute);
}

/** All sources are 64-bit and come as bigints. That is slow, so common instructions use `words`. */
export function bigLanes(signature: string, compute: (...values: bigint[]) => bigint | number): Semantics {
  return of(signature, compute);
}

/** Each 64-bit source comes as two signed words, low first, and a 64-bit result has a function for each word. */
export function words(signature: string, low: NumberFunction, high?: NumberFunction): Semantics {
  return (site) => {
    const [resultType, ...types] = typesOf(signature, site);
    const inputs = site.sources(types).flatMap((port, at) => (bytesOf(types[at]) === 8 ? wordsOf(port) : [port]));
    const result = site.target(site.operand(0), resultType);
    const ports = high ? wordsOf(result) : [result];
    return site.loop(
      inputs,
      ports.map((port, at) => ({ port, compute: at === 0 ? low : high })),
    );
  };
}
